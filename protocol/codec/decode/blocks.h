// The two codecs of Basis Universal, as Khronos's Data Format and KTX specifications define them.
// Both cut an image into blocks of 4 by 4 pixels, which come row by row.
#pragma once

#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/codec/decode/decoder.h"

enum { FF_BLOCK_SIDE = 4, FF_BLOCK_PIXELS = 16, FF_UASTC_BLOCK_SIZE = 16 };

static inline size_t ff_blocks_along(size_t pixels) {
    return (pixels + FF_BLOCK_SIDE - 1) / FF_BLOCK_SIDE;
}

// A pixel of a block in an 8-bit raster; NULL if it lies past the edge.
static inline uint8_t *ff_block_pixel(const ff_raster *raster, size_t column, size_t row,
                                      size_t pixel) {
    size_t x = FF_BLOCK_SIDE * column + pixel % FF_BLOCK_SIDE;
    size_t y = FF_BLOCK_SIDE * row + pixel / FF_BLOCK_SIDE;
    return x < raster->width && y < raster->height
               ? (uint8_t *)raster->pixels + 4 * (y * raster->width + x)
               : NULL;
}

// Bits are read from the lowest of each byte. Past the end they are zeros.
typedef struct {
    ff_bytes bytes;
    size_t position; // in bits
} ff_bits;

// At most 16.
static inline uint32_t ff_bits_take(ff_bits *bits, unsigned count) {
    uint32_t word = 0;
    size_t at = bits->position / 8;
    for (size_t byte = 0; byte < 3 && at + byte < bits->bytes.size; byte++) {
        word |= (uint32_t)bits->bytes.data[at + byte] << 8 * byte;
    }
    word = word >> bits->position % 8 & ((1U << count) - 1);
    bits->position += count;
    return word;
}

// `blocks` holds all of the raster's. One that is not valid is magenta.
void ff_uastc_decode(const uint8_t *blocks, bool srgb, const ff_raster *raster);

// Decodes the first of the `image_count` images that BasisLZ's global data describes. False if the
// data is damaged, or if there is no memory.
bool ff_etc1s_decode(ff_bytes global_data, size_t image_count, ff_bytes level,
                     const ff_raster *raster);
