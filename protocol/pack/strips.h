// How a pack file stores a level of 8-bit texels: as upright strips, one after the other, so that
// texels that are near in the picture are near in memory whichever way a surface is turned.
//
// A strip's rows are eight texels long, and the last of those is the next strip's first. After the
// last column and the last row come the first again. The four texels that a filter reads are
// therefore always at n, n + 1, n + 8 and n + 9.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FF_STRIP_ROW = 8, FF_STRIP_STEP = FF_STRIP_ROW - 1 };

static inline size_t ff_strip_count(size_t width) {
    return (width + FF_STRIP_STEP - 1) / FF_STRIP_STEP;
}

static inline size_t ff_strip_texels(size_t height) {
    return FF_STRIP_ROW * (height + 1);
}

static inline size_t ff_place_in_strips(size_t height, size_t x, size_t y) {
    return x / FF_STRIP_STEP * ff_strip_texels(height) + y * FF_STRIP_ROW + x % FF_STRIP_STEP;
}

// Makes `count` strips, from the `first` on, of a level whose rows are packed.
void ff_rows_to_strips(const void *rows, size_t width, size_t height, size_t first, size_t count,
                       void *strips);
// The other way, for `count` rows from the `first` on.
void ff_strips_to_rows(const void *strips, size_t width, size_t height, size_t first, size_t count,
                       void *rows);
