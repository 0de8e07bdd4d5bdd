#include <webp/decode.h>
#include <webp/mux.h>

#include "protocol/codec/decode/decoder.h"

static bool measure(ff_bytes file, ff_raster *raster, ff_error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data, file.size, &features) != VP8_STATUS_OK) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "its header is damaged");
    }
    if (features.has_animation) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "it is animated");
    }
    raster->width = (uint32_t)features.width;
    raster->height = (uint32_t)features.height;
    WebPMux *chunks = WebPMuxCreate(&(WebPData){file.data, file.size}, false);
    WebPData profile;
    if (WebPMuxGetChunk(chunks, "ICCP", &profile) == WEBP_MUX_OK) {
        ff_buffer_append(&raster->profile, profile.bytes, profile.size);
    }
    WebPMuxDelete(chunks);
    return true;
}

static bool decode(ff_bytes file, const ff_raster *raster, ff_error *error) {
    size_t stride = (size_t)raster->width * 4;
    return WebPDecodeRGBAInto(file.data, file.size, raster->pixels, stride * raster->height,
                              (int)stride) ||
           ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged or cut short");
}

const ff_decoder ff_decoder_webp = {measure, decode};
