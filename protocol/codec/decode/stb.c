// GIF, BMP and TGA, in which old models keep their textures.
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/decode/decoder.h"

static bool fail(ff_error *error) {
    return ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged, or of a rare kind");
}

static bool measure(ff_bytes file, ff_raster *raster, ff_error *error) {
    int width = 0;
    int height = 0;
    if (file.size > INT_MAX ||
        !stbi_info_from_memory(file.data, (int)file.size, &width, &height, NULL)) {
        return fail(error);
    }
    raster->width = (uint32_t)width;
    raster->height = (uint32_t)llabs(height); // a BMP's is negative when its top row comes first
    return true;
}

static bool decode(ff_bytes file, const ff_raster *raster, ff_error *error) {
    int width = 0;
    int height = 0;
    int channels = 0;
    uint8_t *pixels =
        stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 4);
    bool done = pixels && (uint32_t)width == raster->width && (uint32_t)height == raster->height;
    if (done) {
        memcpy(raster->pixels, pixels, (size_t)raster->width * raster->height * 4);
    }
    stbi_image_free(pixels);
    return done || fail(error);
}

// stb_image knows that a TGA's rows may run upwards, but not that they may run leftwards.
static bool decode_tga(ff_bytes file, const ff_raster *raster, ff_error *error) {
    enum { DESCRIPTOR_AT = 17, RIGHT_FIRST = 0x10 };
    bool done = decode(file, raster, error);
    for (size_t y = 0; file.data[DESCRIPTOR_AT] & RIGHT_FIRST && y < raster->height; y++) {
        uint32_t *left = (uint32_t *)raster->pixels + y * raster->width;
        for (uint32_t *right = left + raster->width - 1; left < right; left++, right--) {
            uint32_t pixel = *left;
            *left = *right;
            *right = pixel;
        }
    }
    return done;
}

const ff_decoder ff_decoder_stb = {measure, decode};
const ff_decoder ff_decoder_tga = {measure, decode_tga};
