#include "protocol/pack/spread.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/base/half.h"

enum { ALPHA = 3, UNREACHED = UINT16_MAX };

typedef struct {
    void *texels;
    bool halves;
    size_t width, height;
    uint16_t *distances; // from each texel to the one whose colour it has
} image;

static bool is_clear(const image *self, size_t texel) {
    if (self->halves) {
        return ff_half_to_float(((const uint16_t *)self->texels)[4 * texel + ALPHA]) <= 0;
    }
    return ((const uint8_t *)self->texels)[4 * texel + ALPHA] == 0;
}

static inline void offer(const image *self, size_t from, size_t to) {
    if (self->distances[from] + 1 >= self->distances[to]) {
        return;
    }
    self->distances[to] = self->distances[from] + 1;
    if (self->halves) {
        uint16_t *halves = self->texels;
        memcpy(&halves[4 * to], &halves[4 * from], ALPHA * sizeof *halves);
    } else {
        uint8_t *bytes = self->texels;
        memcpy(&bytes[4 * to], &bytes[4 * from], ALPHA);
    }
}

static void sweep_row(const image *self, size_t y, bool wraps) {
    size_t first = y * self->width;
    size_t last = first + self->width - 1;
    if (wraps) {
        offer(self, last, first);
        offer(self, first, last);
    }
    for (size_t texel = first; texel < last; texel++) {
        offer(self, texel, texel + 1);
    }
    for (size_t texel = last; texel > first; texel--) {
        offer(self, texel, texel - 1);
    }
}

static void offer_row(const image *self, size_t from, size_t to) {
    for (size_t x = 0; x < self->width; x++) {
        offer(self, from * self->width + x, to * self->width + x);
    }
}

static void sweep(const image *self, bool wraps) {
    size_t last = self->height - 1;
    for (size_t y = 0; y <= last; y++) {
        sweep_row(self, y, wraps);
    }
    if (wraps) {
        offer_row(self, last, 0);
        offer_row(self, 0, last);
    }
    for (size_t y = 0; y < last; y++) {
        offer_row(self, y, y + 1);
    }
    for (size_t y = last; y > 0; y--) {
        offer_row(self, y, y - 1);
    }
}

bool ff_spread_color(void *texels, ff_texel_format format, size_t width, size_t height) {
    const image self = {texels, format == FF_TEXELS_RGBA16F, width, height,
                        calloc(width * height, sizeof *self.distances)};
    if (!self.distances) {
        return false;
    }
    for (size_t texel = 0; texel < width * height; texel++) {
        self.distances[texel] = is_clear(&self, texel) ? UNREACHED : 0;
    }
    // The sampler may clamp or repeat, so a neighbour across an edge counts but loses a tie.
    sweep(&self, false);
    sweep(&self, true);
    free(self.distances);
    return true;
}
