#include <webp/decode.h>

#include "protocol/codec/decode/decoder.h"

static bool measure(ff_bytes file, ff_image *image, ff_error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data, file.size, &features) != VP8_STATUS_OK) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "its header is damaged");
    }
    if (features.has_animation) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "it is animated");
    }
    image->width = (uint32_t)features.width;
    image->height = (uint32_t)features.height;
    return true;
}

static bool decode(ff_bytes file, const ff_image *image, ff_error *error) {
    size_t stride = (size_t)image->width * 4;
    return WebPDecodeRGBAInto(file.data, file.size, image->pixels, stride * image->height,
                              (int)stride) ||
           ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged or cut short");
}

const ff_decoder ff_decoder_webp = {measure, decode};
