// Blends the flattened splats of one square of pixels, from the nearest on. For C and C++.
#pragma once

#include "renderer/cpu/splats/flatten.h"

enum { FF_SQUARE_BITS = 5, FF_SQUARE_SIDE = 1 << FF_SQUARE_BITS };
enum {
    FF_SQUARE_CELLS = FF_SQUARE_SIDE / FF_CELL_SIDE,
    FF_CELL_PIXELS = FF_CELL_SIDE * FF_CELL_SIDE
};

// Its pixels are in rows.
typedef struct {
    float clear[FF_CELL_PIXELS];    // the share that splats leave; 0 where none is to be added
    float color[3][FF_CELL_PIXELS]; // premultiplied sRGB
    int32_t found[FF_CELL_PIXELS];  // the splat that makes it solid, or -1
    float front[FF_CELL_PIXELS], back[FF_CELL_PIXELS];
} __attribute__((aligned(64))) ff_splat_cell;

// Set `clear`, and leave the colours zero.
typedef struct {
    ff_splat_cell cells[FF_SQUARE_CELLS * FF_SQUARE_CELLS]; // in rows
    int32_t left, top;
    bool limited; // to the splats with front <= z < back; then nothing is `found`
    float solid_alpha;
    float farthest; // the greatest z that was blended, or 0
} ff_splat_square;

// Of the pixel so far from its corner.
FF_INLINE ff_splat_cell *ff_cell_of(ff_splat_square *square, int32_t x, int32_t y) {
    return &square->cells[(y >> FF_CELL_BITS) * FF_SQUARE_CELLS + (x >> FF_CELL_BITS)];
}

FF_INLINE int32_t ff_place_in_cell(int32_t x, int32_t y) {
    return (y & (FF_CELL_SIDE - 1)) * FF_CELL_SIDE + (x & (FF_CELL_SIDE - 1));
}

// `sorted` holds a key and then a splat's index for each, as ff_keyed does.
void ff_blend_splats(const ff_flat_splats *flat, const uint32_t *sorted, size_t count,
                     ff_splat_square *square);
