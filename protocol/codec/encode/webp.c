#include <webp/encode.h>

#include "protocol/codec/encode/encode.h"

// In lossless mode libwebp takes the quality to mean effort.
enum { LOSSLESS_METHOD = 0, LOSSLESS_EFFORT = 10 };
// Method 0 makes a lossy picture's alpha six times as large, and is no faster at it.
enum { LOSSY_METHOD = 2 };

static int append(const uint8_t *data, size_t size, const WebPPicture *picture) {
    ff_buffer *out = picture->custom_ptr;
    ff_buffer_append(out, data, size);
    return !out->failed;
}

static bool import_grey(WebPPicture *picture, const uint8_t *samples) {
    picture->use_argb = 1;
    if (!WebPPictureAlloc(picture)) {
        return false;
    }
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            picture->argb[y * picture->argb_stride + x] = 0xff000000U | *samples++ * 0x010101U;
        }
    }
    return true;
}

bool ff_encode_webp(const ff_plane *plane, const ff_encoding *encoding, ff_buffer *out,
                    ff_error *error) {
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) {
        return ff_fail(error, FF_ERR_INTERNAL, "libwebp is not the version that was built against");
    }
    config.method = encoding->lossless ? LOSSLESS_METHOD : LOSSY_METHOD;
    config.lossless = encoding->lossless;
    config.exact = encoding->lossless;
    config.quality = encoding->lossless ? LOSSLESS_EFFORT : (float)FF_MIN(encoding->quality, 100U);
    config.alpha_filtering = 0;
    picture.width = (int)plane->width;
    picture.height = (int)plane->height;
    picture.use_argb = encoding->lossless;
    picture.writer = append;
    picture.custom_ptr = out;

    bool done = plane->channels == 1
                    ? import_grey(&picture, plane->samples)
                    : WebPPictureImportRGBA(&picture, plane->samples, 4 * picture.width);
    done = done && WebPEncode(&config, &picture);
    WebPEncodingError cause = picture.error_code;
    WebPPictureFree(&picture);
    if (cause == VP8_ENC_ERROR_PARTITION0_OVERFLOW || cause == VP8_ENC_ERROR_PARTITION_OVERFLOW) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the picture has too much detail for lossy webp; use png or \"lossless\"");
    }
    return done || ff_fail_memory(error);
}
