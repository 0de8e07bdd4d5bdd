#include <string.h>
#include <turbojpeg.h>

#include "protocol/codec/decode/decoder.h"

// TurboJPEG calls an unusual subsampling a failure here, though it has the size and can decode it.
static bool read_header(tjhandle codec, ff_bytes file, ff_image *image, bool *inks,
                        ff_error *error) {
    int width = 0;
    int height = 0;
    int sampling = 0;
    int space = -1;
    tjDecompressHeader3(codec, file.data, file.size, &width, &height, &sampling, &space);
    image->width = (uint32_t)width;
    image->height = (uint32_t)height;
    *inks = space == TJCS_CMYK || space == TJCS_YCCK;
    return space >= 0 || ff_fail(error, FF_ERR_BAD_ASSET, "%s", tjGetErrorStr2(codec));
}

static bool measure(ff_bytes file, ff_image *image, ff_error *error) {
    tjhandle codec = tjInitDecompress();
    if (!codec) {
        return ff_fail_memory(error);
    }
    bool inks = false;
    bool done = read_header(codec, file, image, &inks, error);
    tjDestroy(codec);
    return done;
}

// CMYK files hold their inks inverted, as Photoshop writes them.
static void inks_to_light(const ff_image *image) {
    uint8_t *pixel = image->pixels;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++, pixel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        }
        pixel[3] = UINT8_MAX;
    }
}

// Cameras and editors leave small faults that draw a warning. Missing pixels are not one of them.
// TurboJPEG also calls it a warning when a fatal error follows one; the last alpha is then unset.
static bool is_harmless(tjhandle codec, const ff_image *image) {
    const uint8_t *end = (const uint8_t *)image->pixels + 4 * (size_t)image->width * image->height;
    return tjGetErrorCode(codec) == TJERR_WARNING && end[-1] != 0 &&
           !strcasestr(tjGetErrorStr2(codec), "premature end");
}

static bool decode(ff_bytes file, const ff_image *image, ff_error *error) {
    tjhandle codec = tjInitDecompress();
    if (!codec) {
        return ff_fail_memory(error);
    }
    bool inks = false;
    bool done = read_header(codec, file, &(ff_image){0}, &inks, error);
    if (done &&
        tjDecompress2(codec, file.data, file.size, image->pixels, (int)image->width, 0,
                      (int)image->height, inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS) != 0) {
        done = is_harmless(codec, image) ||
               ff_fail(error, FF_ERR_BAD_ASSET, "%s", tjGetErrorStr2(codec));
    }
    tjDestroy(codec);
    if (done && inks) {
        inks_to_light(image);
    }
    return done;
}

const ff_decoder ff_decoder_jpeg = {measure, decode};
