// What each kind of image file provides to decode.c.
#pragma once

#include "protocol/codec/decode/decode.h"

// Both functions fail with the bare cause; the caller adds the kind of file.
typedef struct {
    bool (*measure)(ff_bytes file, ff_image *image, ff_error *error);
    // Fills the zeroed pixels of an image that was measured: RGBA8, or three floats for an HDR
    // format.
    bool (*decode)(ff_bytes file, const ff_image *image, ff_error *error);
} ff_decoder;

extern const ff_decoder ff_decoder_png, ff_decoder_jpeg, ff_decoder_webp, ff_decoder_stb,
    ff_decoder_radiance, ff_decoder_exr;
