// Paints unlit triangles over a `color` plane, on the CPU. Triangles gather in a layer, where the
// nearest shows and neighbours join without a seam; the layer is then blended as one.
#pragma once

#include "protocol/view.h"
#include "renderer/paint/sampler.h"

typedef struct {
    double x, y; // pixels from the target's top-left corner
    double nearness;
    double uv[2];
    ff_rgba color; // with straight alpha
} ff_corner;

typedef struct {
    const ff_texture_use *map; // its matrix is already in the corners' coordinates
    ff_alpha_mode alpha_mode;
    float alpha_cutoff;
    float opacity; // applies whatever the mode
} ff_brush;

typedef struct {
    uint8_t *pixels;
    uint32_t width;
    bool smooth;       // 16 samples a pixel instead of its centre
    int32_t band_rows; // the most that a layer holds
    ff_rect band;      // of the layer in hand
    struct ff_canvas_cell *cells;
    struct ff_canvas_span *spans;
    bool painted; // some pixel has been blended
} ff_canvas;

// False if there is no memory. Close it either way.
bool ff_canvas_open(ff_canvas *canvas, uint8_t *pixels, uint32_t width, bool smooth);
void ff_canvas_close(ff_canvas *canvas);

// Adds what lies within `band` to the layer. Either winding is drawn.
void ff_canvas_add(ff_canvas *canvas, const ff_corner corners[3], const ff_brush *brush);

// Blends the layer into the plane, except in the holes, and empties it.
void ff_canvas_blend(ff_canvas *canvas, const ff_rect *holes, size_t hole_count);
