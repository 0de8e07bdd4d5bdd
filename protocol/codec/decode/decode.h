// Image files to pixels. Any thread; opens no file. The decoders are large C libraries, so only
// the confined importer gives them bytes from outside.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/limits.h"

typedef enum {
    FF_FILE_UNKNOWN,
    FF_FILE_PNG,
    FF_FILE_JPEG,
    FF_FILE_WEBP,
    FF_FILE_GIF,
    FF_FILE_BMP,
    FF_FILE_TGA, // has no signature, so try every other kind of file first
    FF_FILE_RADIANCE,
    FF_FILE_EXR,
    FF_FILE_TIFF,
    FF_FILE_KTX2
} ff_image_format;

ff_image_format ff_image_sniff(ff_bytes file);

static inline bool ff_image_is_hdr(ff_image_format format) {
    return format == FF_FILE_RADIANCE || format == FF_FILE_EXR;
}

// Rows are packed and the top one comes first.
typedef struct {
    ff_image_format format;
    uint32_t width, height;
    void *pixels;        // release with free
    bool depends_on_use; // as colour and as data it gives other bytes
    const char *remark;  // what of the file had no effect, or NULL
} ff_image;

// Reads the header alone and checks the size against the limits; `pixels` is NULL.
// Failures here and below are FF_ERR_BAD_ASSET, FF_ERR_UNSUPPORTED or FF_ERR_OVER_LIMIT.
bool ff_image_measure(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error);

typedef enum {
    FF_PIXELS_COLOR, // sRGB: the file's colour profile applies, and floats are linear light
    FF_PIXELS_SRGB,  // the same, but that a profile is ignored, as glTF demands
    FF_PIXELS_DATA   // the file's own numbers
} ff_pixel_use;

// Four bytes a pixel, RGBA with straight alpha. Floats are clamped.
bool ff_decode_rgba8(ff_bytes file, ff_pixel_use use, const ff_limits *limits, ff_image *image,
                     ff_error *error);

// Turns what ff_decode_rgba8 made of a JPEG as its EXIF says. A failure releases the pixels.
bool ff_image_turn_upright(ff_bytes file, ff_image *image, ff_error *error);

// Three floats a pixel, linear RGB, finite and not negative. The file's profile applies, and
// integers without one are sRGB.
bool ff_decode_linear(ff_bytes file, const ff_limits *limits, ff_image *image, ff_error *error);
