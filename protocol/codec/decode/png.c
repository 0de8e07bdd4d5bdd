#include <spng.h>

#include "protocol/codec/decode/decoder.h"

// What a file may make libspng keep of the chunks that we have no use for.
enum { SIDE_CHUNK_BYTES = 64 << 20 };

static spng_ctx *open_png(ff_bytes file) {
    spng_ctx *context = spng_ctx_new(0);
    if (context) {
        spng_set_chunk_limits(context, SIDE_CHUNK_BYTES, SIDE_CHUNK_BYTES);
        spng_set_png_buffer(context, file.data, file.size);
    }
    return context;
}

static bool close_png(spng_ctx *context, int status, ff_error *error) {
    spng_ctx_free(context);
    if (!context || status == SPNG_EMEM) {
        return ff_fail_memory(error);
    }
    return status == 0 ||
           ff_fail(error, FF_ERR_BAD_ASSET, "%s",
                   status == SPNG_IO_EOF ? "it is cut short" : spng_strerror(status));
}

static bool measure(ff_bytes file, ff_raster *raster, ff_error *error) {
    spng_ctx *context = open_png(file);
    struct spng_ihdr header = {0};
    int status = spng_get_ihdr(context, &header);
    raster->width = header.width;
    raster->height = header.height;
    raster->depth = header.bit_depth > 8 ? FF_DEPTH_16 : FF_DEPTH_8;
    struct spng_iccp profile;
    if (status == 0 && spng_get_iccp(context, &profile) == 0) {
        ff_buffer_append(&raster->profile, profile.profile, profile.profile_len);
    }
    return close_png(context, status, error);
}

static bool decode(ff_bytes file, const ff_raster *raster, ff_error *error) {
    spng_ctx *context = open_png(file);
    size_t size = (size_t)raster->width * raster->height * ff_raster_pixel_size(raster);
    int status = spng_decode_image(context, raster->pixels, size,
                                   raster->depth == FF_DEPTH_16 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8,
                                   SPNG_DECODE_TRNS);
    return close_png(context, status, error);
}

const ff_decoder ff_decoder_png = {measure, decode};
