#include "protocol/pack/strips.h"

#include <string.h>

typedef uint8_t texel[4];

void ff_rows_to_strips(const void *rows, size_t width, size_t height, size_t first, size_t count,
                       void *strips) {
    for (size_t y = 0; y <= height; y++) {
        const texel *row = (const texel *)rows + (y < height ? y : 0) * width;
        for (size_t strip = 0; strip < count; strip++) {
            texel *to = (texel *)strips + strip * ff_strip_texels(height) + y * FF_STRIP_ROW;
            const size_t x = (first + strip) * FF_STRIP_STEP;
            if (x + FF_STRIP_ROW <= width) {
                memcpy(to, row + x, FF_STRIP_ROW * sizeof(texel));
                continue;
            }
            for (size_t at = 0; at < FF_STRIP_ROW; at++) {
                memcpy(to + at, row + (x + at) % width, sizeof(texel));
            }
        }
    }
}

void ff_strips_to_rows(const void *strips, size_t width, size_t height, size_t first, size_t count,
                       void *rows) {
    for (size_t x = 0; x < width; x += FF_STRIP_STEP) {
        const size_t taken = width - x < FF_STRIP_STEP ? width - x : FF_STRIP_STEP;
        const texel *from = (const texel *)strips + ff_place_in_strips(height, x, first);
        for (size_t y = 0; y < count; y++) {
            memcpy((texel *)rows + y * width + x, from + y * FF_STRIP_ROW, taken * sizeof(texel));
        }
    }
}
