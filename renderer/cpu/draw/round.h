// One round of the colour: one sample of each pixel, or four whose surfaces are shaded once for
// each triangle. These steps fill a tile's canvas in turn, and are false if there is no memory.
#pragma once

#include "renderer/cpu/draw/splats.h"
#include "renderer/prepare/setup.h"
#include "renderer/trace/film.h"

typedef struct {
    const ff_visible *visible;
    const ff_lighting *lighting;
    const ff_openness *translucent_openness; // of the nearest such surfaces
    uint32_t first_sample, samples;          // of the round
    uint32_t all_samples;                    // of a pixel
    ff_float2 offsets[FF_SAMPLE_RUN];
    ff_surfaces solids[FF_SAMPLE_RUN];
    float wire_width;               // of the edges that stand in for triangles; 0: their faces
    const float *wire_color;        // if they have one, `solids` holds all of them; else NULL
    bool sky;                       // the environment is the background
    const ff_film *film;            // if the colour is traced
    const ff_splat_picture *splats; // if any show
    ff_overview *overview;          // the shot's
} ff_round;

// Solid surfaces.
bool ff_shade_surfaces(ff_tools *tools, const ff_round *round, ff_area area, ff_canvas *canvas);
// Those, and what lies behind them.
bool ff_shade_solids(ff_tools *tools, const ff_round *round, ff_area area, ff_canvas *canvas);

// Translucent surfaces are in layers, counted at each pixel from 0 for the nearest.
enum { FF_ALL_LAYERS = -1, FF_NO_LAYER = -2 };
// Blends one or all of them over the canvas, from back to front. Unless it takes all, it raises
// `layers` to how many there are.
bool ff_blend_layers(ff_tools *tools, const ff_round *round, ff_area area, ff_piece_list pieces,
                     int32_t layer, ff_canvas *canvas, int32_t *layers);

// Where a pixel of a sample has that layer, sets its z in `own`, and that of the next nearer one in
// `next`, if there is one. The farthest layer is the next to FF_NO_LAYER.
bool ff_find_layer_depths(ff_tools *tools, const ff_round *round, ff_area area,
                          ff_piece_list pieces, uint32_t sample, int32_t layer, float *own,
                          float *next);

// The unlit colours of `visualize`.
bool ff_draw_markings(ff_tools *tools, const ff_round *round, ff_area area, ff_piece_list pieces,
                      ff_canvas *canvas);

// Makes a blank canvas's values zero, so that it can be drawn on.
void ff_canvas_open(ff_canvas *canvas);

static inline size_t ff_canvas_index(ff_area area, uint32_t sample, int32_t place) {
    int32_t x = (place & FF_PLACE_MASK) - area.left;
    int32_t y = (place >> FF_PLACE_BITS & FF_PLACE_MASK) - area.top;
    return (size_t)sample * FF_TILE_PIXELS + (size_t)(y * FF_TILE_WIDTH + x);
}

// Lays premultiplied channels, `stride` floats apart, over one sample. With a negative alpha they
// replace it, as glass does.
static inline void ff_canvas_blend(const ff_canvas *canvas, size_t index, const float *color,
                                   size_t stride) {
    const float alpha = color[3 * stride];
    const float rest = alpha < 0 ? 0 : 1 - alpha;
    for (size_t channel = 0; channel < (canvas->unlit ? FF_COLOR_CHANNELS : FF_UNLIT_CHANNEL);
         channel++) {
        float *value = canvas->values + channel * canvas->stride + index;
        *value = (channel == 3 ? fabsf(alpha) : color[channel * stride]) + *value * rest;
    }
}

// The same for an unlit colour with straight alpha.
static inline void ff_canvas_blend_unlit(const ff_canvas *canvas, size_t index,
                                         const float color[4]) {
    const float alpha = color[3];
    ff_canvas_blend(
        canvas, index,
        (float[]){0, 0, 0, alpha, color[0] * alpha, color[1] * alpha, color[2] * alpha, alpha}, 1);
}

// Wires, a film and splats bring some of their own.
static inline bool ff_has_unlit_color(const ff_visible *visible, bool from_others) {
    return from_others || visible->visualized || (visible->features & FF_UNLIT);
}
