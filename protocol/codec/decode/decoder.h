// What each kind of image file provides to decode.c.
#pragma once

#include "protocol/codec/decode/decode.h"

typedef enum { FF_DEPTH_8, FF_DEPTH_16, FF_DEPTH_FLOAT } ff_depth;

// An image in its file's own kind of number, with four channels. The top row comes first.
typedef struct {
    uint32_t width, height;
    ff_depth depth;
    bool inks;          // CMYK, with each ink inverted; else RGBA
    bool premultiplied; // by its alpha
    ff_buffer profile;  // ICC, or empty
    void *pixels;
} ff_raster;

static inline size_t ff_raster_pixel_size(const ff_raster *raster) {
    return (size_t)4 << raster->depth;
}

// Both functions fail with the bare cause; the caller adds the kind of file.
typedef struct {
    // Sets all but the pixels of a zeroed raster.
    bool (*measure)(ff_bytes file, ff_raster *raster, ff_error *error);
    // Fills the zeroed pixels of one that was measured.
    bool (*decode)(ff_bytes file, const ff_raster *raster, ff_error *error);
} ff_decoder;

extern const ff_decoder ff_decoder_png, ff_decoder_jpeg, ff_decoder_webp, ff_decoder_stb,
    ff_decoder_tga, ff_decoder_radiance, ff_decoder_exr, ff_decoder_tiff, ff_decoder_ktx2;
