// GIF, BMP and TGA, in which old models keep their textures.
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/decode/decoder.h"

static bool fail(ff_error *error) {
    return ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged, or of a rare kind");
}

static bool measure(ff_bytes file, ff_image *image, ff_error *error) {
    int width = 0;
    int height = 0;
    if (file.size > INT_MAX ||
        !stbi_info_from_memory(file.data, (int)file.size, &width, &height, NULL)) {
        return fail(error);
    }
    image->width = (uint32_t)width;
    image->height = (uint32_t)llabs(height); // a BMP's is negative when its top row comes first
    return true;
}

static bool decode(ff_bytes file, const ff_image *image, ff_error *error) {
    int width = 0;
    int height = 0;
    int channels = 0;
    uint8_t *pixels =
        stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 4);
    bool done = pixels && (uint32_t)width == image->width && (uint32_t)height == image->height;
    if (done) {
        memcpy(image->pixels, pixels, (size_t)image->width * image->height * 4);
    }
    stbi_image_free(pixels);
    return done || fail(error);
}

const ff_decoder ff_decoder_stb = {measure, decode};
