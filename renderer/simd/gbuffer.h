// Fills the G-buffer on the CPU, from a picture of which triangle each pixel shows.
//
// llvmpipe runs a fragment shader on whole blocks of pixels for every triangle that touches them,
// which samples each texture two or three times a pixel. This does it once, and several times
// faster. It computes what shaders/gbuffer.frag.glsl does, and can light that at once
// or write it as a data output.
#pragma once

#include "renderer/cull/draw_list.h"
#include "renderer/prepare/plan.h"
#include "renderer/simd/lighting.h"

enum { FF_STRIP_ROWS = 32 };
enum { FF_GBUFFER_WORDS = 4, FF_GBUFFER_SETUPS = 127 }; // see shaders/lib/gbuffer.glsl

// Whether this processor can do it for a batch, as far as its mesh and core maps go.
bool ff_gbuffer_can_fill(const ff_plan *plan, const ff_batch *batch);

typedef struct {
    const ff_plan *plan;
    const ff_draw_list *list; // from a `numbered` query
    const ff_frustum *frustum;
    uint8_t sharpen; // mip levels to go finer by
} ff_gbuffer_source;

typedef enum {
    FF_FILL_GBUFFER,
    FF_FILL_LIT,
    // Three floats each, as shaders/data.frag.glsl has them. These suit any model but PTex.
    FF_FILL_NORMAL,
    FF_FILL_ALBEDO
} ff_fill_kind;

// Where a strip goes.
typedef struct {
    ff_fill_kind kind;
    const ff_lighting *lighting; // for FF_FILL_LIT
    const float (*to_world)[4];  // columns, for FF_FILL_NORMAL
    uint32_t *pixels;
    size_t row_pixels;
    size_t words;                     // a pixel
    uint32_t empty[FF_GBUFFER_WORDS]; // for pixels that show no triangle; 0 with three words
} ff_fill_target;

static inline uint32_t *ff_fill_pixel(const ff_fill_target *target, size_t x, size_t y) {
    return target->pixels + target->words * (y * target->row_pixels + x);
}

// Working memory.
typedef struct ff_gbuffer_filler ff_gbuffer_filler;

// Creates the filler if it is NULL. `source` lasts until the last strip. False if there is no
// memory.
bool ff_gbuffer_start(ff_gbuffer_filler **filler, const ff_gbuffer_source *source);
// Fills up to FF_STRIP_ROWS rows from `top` on. `numbers` holds the same rows, `stride` apart: 0
// where nothing was drawn, else 1 + the triangle's number.
void ff_gbuffer_fill(ff_gbuffer_filler *filler, uint32_t top, uint32_t rows,
                     const uint32_t *numbers, size_t stride, const ff_fill_target *target);
void ff_gbuffer_destroy(ff_gbuffer_filler **filler);
