#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/codec/decode/decoder.h"
#include "protocol/codec/decode/profile.h"

static const struct {
    const char *name;
    const ff_decoder *decoder;
} formats[] = {
    [FF_FILE_PNG] = {"PNG", &ff_decoder_png},
    [FF_FILE_JPEG] = {"JPEG", &ff_decoder_jpeg},
    [FF_FILE_WEBP] = {"WebP", &ff_decoder_webp},
    [FF_FILE_GIF] = {"GIF", &ff_decoder_stb},
    [FF_FILE_BMP] = {"BMP", &ff_decoder_stb},
    [FF_FILE_TGA] = {"TGA", &ff_decoder_tga},
    [FF_FILE_RADIANCE] = {"Radiance HDR", &ff_decoder_radiance},
    [FF_FILE_EXR] = {"EXR", &ff_decoder_exr},
    [FF_FILE_TIFF] = {"TIFF", &ff_decoder_tiff},
    [FF_FILE_KTX2] = {"KTX2", &ff_decoder_ktx2},
};

static bool has_text(ff_bytes file, size_t offset, const char *text) {
    size_t length = strlen(text);
    return file.size >= offset + length && memcmp(file.data + offset, text, length) == 0;
}

// "BM" begins plenty of text, but the size of the header that follows is a small number.
static bool looks_like_bmp(ff_bytes file) {
    return has_text(file, 0, "BM") && file.size > 18 && file.data[14] >= 12 &&
           (file.data[15] | file.data[16] | file.data[17]) == 0;
}

// In either byte order, with offsets of 32 bits or of 64.
static bool looks_like_tiff(ff_bytes file) {
    static const char starts[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    bool found = false;
    for (size_t i = 0; i < FF_COUNT(starts) && file.size >= sizeof *starts; i++) {
        found |= memcmp(file.data, starts[i], sizeof *starts) == 0;
    }
    return found;
}

static bool looks_like_tga(ff_bytes file) {
    enum { HEADER_SIZE = 18, RUN_LENGTH = 8, MAPPED = 1, GREY = 3 };
    if (file.size <= HEADER_SIZE) {
        return false;
    }
    const uint8_t *header = file.data;
    int type = header[2] & ~RUN_LENGTH;
    int bits = header[16];
    return type >= MAPPED && type <= GREY && header[1] == (type == MAPPED) &&
           (header[12] | header[13]) && (header[14] | header[15]) &&
           (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

ff_image_format ff_image_sniff(ff_bytes file) {
    static const struct {
        const char *start;
        ff_image_format format;
    } signatures[] = {
        {"\x89PNG", FF_FILE_PNG},          {"\xff\xd8\xff", FF_FILE_JPEG},
        {"GIF87a", FF_FILE_GIF},           {"GIF89a", FF_FILE_GIF},
        {"#?RADIANCE", FF_FILE_RADIANCE},  {"#?RGBE", FF_FILE_RADIANCE},
        {"\x76\x2f\x31\x01", FF_FILE_EXR}, {"\xabKTX 20\xbb", FF_FILE_KTX2},
    };
    for (size_t i = 0; i < FF_COUNT(signatures); i++) {
        if (has_text(file, 0, signatures[i].start)) {
            return signatures[i].format;
        }
    }
    if (has_text(file, 0, "RIFF") && has_text(file, 8, "WEBP")) {
        return FF_FILE_WEBP;
    }
    return looks_like_tiff(file)  ? FF_FILE_TIFF
           : looks_like_bmp(file) ? FF_FILE_BMP
           : looks_like_tga(file) ? FF_FILE_TGA
                                  : FF_FILE_UNKNOWN;
}

static bool fail_in(const ff_image *image, ff_error *error) {
    return ff_fail(error, error->code, "cannot read the %s image: %s", formats[image->format].name,
                   error->detail);
}

// Free the raster's profile whatever the result.
static bool measure(ff_bytes file, const ff_limits *limits, ff_image *image, ff_raster *raster,
                    ff_error *error) {
    *image = (ff_image){.format = ff_image_sniff(file)};
    if (image->format == FF_FILE_UNKNOWN) {
        return ff_fail(
            error, FF_ERR_BAD_ASSET,
            "not a PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, KTX2, Radiance HDR or EXR image");
    }
    if (!formats[image->format].decoder->measure(file, raster, error)) {
        return fail_in(image, error);
    }
    if (raster->profile.failed) {
        return ff_fail_memory(error);
    }
    image->width = raster->width;
    image->height = raster->height;
    image->depends_on_use = raster->depth == FF_DEPTH_FLOAT || ff_profile_matters(raster);
    uint64_t pixels = (uint64_t)image->width * image->height;
    if (pixels == 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "the image has no pixels");
    }
    if (FF_MAX(image->width, image->height) > limits->image_side) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the image is %u by %u pixels, past the image_side limit of %" PRIu64,
                       image->width, image->height, limits->image_side);
    }
    if (pixels > limits->image_pixels) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the image is %u by %u pixels, past the image_pixels limit of %" PRIu64,
                       image->width, image->height, limits->image_pixels);
    }
    return true;
}

bool ff_image_measure(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error) {
    ff_raster raster = {0};
    bool done = measure(file, limits, image, &raster, error);
    ff_buffer_free(&raster.profile);
    return done;
}

// In the file's own kind of number, with room for at least `pixel_size` bytes a pixel.
static bool decode(ff_bytes file, bool uses_profile, const ff_limits *limits, size_t pixel_size,
                   ff_image *image, ff_raster *raster, ff_error *error) {
    bool done = measure(file, limits, image, raster, error);
    if (done) {
        raster->pixels = calloc((size_t)image->width * image->height,
                                FF_MAX(pixel_size, ff_raster_pixel_size(raster)));
        done = raster->pixels ? formats[image->format].decoder->decode(file, raster, error) ||
                                    fail_in(image, error)
                              : ff_fail_memory(error);
    }
    if (done) {
        image->remark = ff_raster_make_srgb(raster, uses_profile);
        image->pixels = raster->pixels;
    } else {
        free(raster->pixels);
    }
    ff_buffer_free(&raster->profile);
    return done;
}

static void shrink(ff_image *image, size_t pixel_size) {
    void *smaller = realloc(image->pixels, pixel_size * image->width * image->height);
    image->pixels = smaller ? smaller : image->pixels;
}

// From 0 to 1 for integers; finite and not negative for floats.
static float sample_at(const ff_raster *raster, size_t at) {
    if (raster->depth == FF_DEPTH_FLOAT) {
        float value = ((const float *)raster->pixels)[at];
        return value > 0 ? FF_MIN(value, FLT_MAX) : 0;
    }
    return raster->depth == FF_DEPTH_16 ? (float)((const uint16_t *)raster->pixels)[at] / UINT16_MAX
                                        : (float)((const uint8_t *)raster->pixels)[at] / UINT8_MAX;
}

bool ff_decode_rgba8(ff_bytes file, ff_pixel_use use, const ff_limits *limits, ff_image *image,
                     ff_error *error) {
    ff_raster raster = {0};
    if (!decode(file, use == FF_PIXELS_COLOR, limits, 4, image, &raster, error)) {
        return false;
    }
    if (raster.depth == FF_DEPTH_8 && !raster.premultiplied) {
        return true;
    }
    bool is_light = raster.depth == FF_DEPTH_FLOAT && use != FF_PIXELS_DATA;
    uint8_t *bytes = raster.pixels;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        float alpha = fminf(sample_at(&raster, 4 * i + 3), 1);
        for (size_t at = 4 * i; at < 4 * i + 3; at++) {
            float value =
                fminf(sample_at(&raster, at) / (raster.premultiplied && alpha > 0 ? alpha : 1), 1);
            bytes[at] = (uint8_t)lrintf(UINT8_MAX * (is_light ? ff_linear_to_srgb(value) : value));
        }
        bytes[4 * i + 3] = (uint8_t)lrintf(UINT8_MAX * alpha);
    }
    shrink(image, 4);
    return true;
}

bool ff_decode_linear(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error) {
    ff_raster raster = {0};
    if (!decode(file, true, limits, 3 * sizeof(float), image, &raster, error)) {
        return false;
    }
    size_t count = (size_t)image->width * image->height;
    float *floats = raster.pixels;
    if (raster.depth == FF_DEPTH_FLOAT) {
        for (size_t i = 0; i < 3 * count; i++) {
            floats[i] = sample_at(&raster, i / 3 * 4 + i % 3);
        }
        shrink(image, 3 * sizeof(float));
        return true;
    }
    float linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        linear[level] = ff_srgb_to_linear((float)level / UINT8_MAX);
    }
    // Widening from the end overwrites only bytes that have been read.
    const uint8_t *bytes = raster.pixels;
    for (size_t i = count; i-- > 0;) {
        float light[3];
        for (size_t channel = 0; channel < 3; channel++) {
            light[channel] = raster.depth == FF_DEPTH_8
                                 ? linear[bytes[4 * i + channel]]
                                 : ff_srgb_to_linear(sample_at(&raster, 4 * i + channel));
        }
        memcpy(floats + 3 * i, light, sizeof light);
    }
    return true;
}
