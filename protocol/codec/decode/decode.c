#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/codec/decode/decoder.h"

static const struct {
    const char *name;
    const ff_decoder *decoder;
} formats[] = {
    [FF_FILE_PNG] = {"PNG", &ff_decoder_png},
    [FF_FILE_JPEG] = {"JPEG", &ff_decoder_jpeg},
    [FF_FILE_WEBP] = {"WebP", &ff_decoder_webp},
    [FF_FILE_GIF] = {"GIF", &ff_decoder_stb},
    [FF_FILE_BMP] = {"BMP", &ff_decoder_stb},
    [FF_FILE_TGA] = {"TGA", &ff_decoder_stb},
    [FF_FILE_RADIANCE] = {"Radiance HDR", &ff_decoder_radiance},
    [FF_FILE_EXR] = {"EXR", &ff_decoder_exr},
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
        {"\x76\x2f\x31\x01", FF_FILE_EXR},
    };
    for (size_t i = 0; i < FF_COUNT(signatures); i++) {
        if (has_text(file, 0, signatures[i].start)) {
            return signatures[i].format;
        }
    }
    if (has_text(file, 0, "RIFF") && has_text(file, 8, "WEBP")) {
        return FF_FILE_WEBP;
    }
    return looks_like_bmp(file)   ? FF_FILE_BMP
           : looks_like_tga(file) ? FF_FILE_TGA
                                  : FF_FILE_UNKNOWN;
}

static bool fail_in(const ff_image *image, ff_error *error) {
    return ff_fail(error, error->code, "cannot read the %s image: %s", formats[image->format].name,
                   error->detail);
}

bool ff_image_measure(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error) {
    *image = (ff_image){.format = ff_image_sniff(file)};
    if (image->format == FF_FILE_UNKNOWN) {
        return ff_fail(error, FF_ERR_BAD_ASSET,
                       "not a PNG, JPEG, WebP, GIF, BMP, TGA, Radiance HDR or EXR image");
    }
    if (!formats[image->format].decoder->measure(file, image, error)) {
        return fail_in(image, error);
    }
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

// In the file's own kind of pixel, with room for at least `pixel_size` bytes each.
static bool decode(ff_bytes file, const ff_limits *limits, size_t pixel_size, ff_image *image,
                   ff_error *error) {
    if (!ff_image_measure(file, limits, image, error)) {
        return false;
    }
    size_t size = ff_image_is_hdr(image->format) ? 3 * sizeof(float) : pixel_size;
    image->pixels = calloc((size_t)image->width * image->height, size);
    if (!image->pixels) {
        return ff_fail_memory(error);
    }
    if (!formats[image->format].decoder->decode(file, image, error)) {
        free(image->pixels);
        image->pixels = NULL;
        return fail_in(image, error);
    }
    return true;
}

bool ff_decode_rgba8(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error) {
    if (!decode(file, limits, 4, image, error)) {
        return false;
    }
    size_t count = ff_image_is_hdr(image->format) ? (size_t)image->width * image->height : 0;
    uint8_t *bytes = image->pixels;
    const float *floats = image->pixels;
    for (size_t i = 0; i < count; i++) {
        for (int channel = 0; channel < 3; channel++) {
            float value = FF_MIN(floats[3 * i + channel], 1.0F);
            bytes[4 * i + channel] = (uint8_t)lrintf(255 * ff_linear_to_srgb(value));
        }
        bytes[4 * i + 3] = UINT8_MAX;
    }
    return true;
}

bool ff_decode_linear(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error) {
    if (!decode(file, limits, 3 * sizeof(float), image, error)) {
        return false;
    }
    if (ff_image_is_hdr(image->format)) {
        return true;
    }
    float linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        linear[level] = ff_srgb_to_linear((float)level / 255);
    }
    // Widening from the end overwrites only bytes that have been read.
    const uint8_t *bytes = image->pixels;
    float *floats = image->pixels;
    for (size_t i = (size_t)image->width * image->height; i-- > 0;) {
        for (int channel = 2; channel >= 0; channel--) {
            floats[3 * i + channel] = linear[bytes[4 * i + channel]];
        }
    }
    return true;
}
