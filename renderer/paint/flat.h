// Paints a node's content flat onto a canvas: triangles as they are, lines and points as strips and
// squares of their size in pixels.
#pragma once

#include "renderer/paint/canvas.h"
#include "renderer/scene/figure.h"

typedef struct {
    const ff_figure *figure;
    ff_affine to_target; // to pixels, x right and y down, with z towards the viewer
    ff_rgba tint;
    float point_size, line_width;
    ff_rect clip; // within the canvas
    FF_LIST(ff_rect) holes;
} ff_flat_figure;

void ff_paint_figure(ff_canvas *canvas, const ff_flat_figure *flat);
