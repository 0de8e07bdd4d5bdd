// Pictures as video encoders take them: 4:2:0, with BT.709's matrix, in the limited range.
#pragma once

#include "protocol/codec/encode/encode.h"

// ITU-T H.273's numbers for that, with sRGB's primaries and curve.
enum { FF_YUV_PRIMARIES = 1, FF_YUV_TRANSFER = 13, FF_YUV_MATRIX = 1 };

// Each row follows the one above it. The sides are even.
typedef struct {
    uint32_t width, height;
    uint8_t *planes[3]; // Y, and then U and V at half the width and height
    uint8_t *alpha;     // from 0 to 255; or NULL
    uint32_t *rows;     // room for two rows of RGBA
} ff_yuv;

// The side that holds `side` pixels: even, and at least one macroblock.
uint32_t ff_yuv_side(uint32_t side);

// With room for a picture of that size. Free it even if this fails.
bool ff_yuv_create(ff_yuv *yuv, uint32_t width, uint32_t height, bool has_alpha, ff_error *error);
void ff_yuv_free(ff_yuv *yuv);

// `picture` is RGBA; without `alpha` it is laid over white. Its last column and row fill the rest.
void ff_yuv_fill(ff_yuv *yuv, const ff_plane *picture);
