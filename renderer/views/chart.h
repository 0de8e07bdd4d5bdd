// How part of a curved lens's picture is gathered from flat ones: each pixel's ray, the face of a
// cube around the camera that it passes through, and the pinhole picture that each face needs.
#pragma once

#include "renderer/backend.h"
#include "renderer/views/lens.h"

enum { FF_CUBE_FACES = 6, FF_LARGEST_CHART_SIDE = 2048 };

typedef struct {
    uint16_t x, y; // in the chart's area
    float u, v;    // where its ray meets the face, at depth 1
} ff_tap;

typedef struct {
    FF_ARRAY(ff_tap) taps;
    // Just around the taps. Its `camera_to_world` leads to the camera's space.
    ff_frustum frustum;
} ff_face;

// Starts as {0}.
typedef struct {
    ff_lens lens;
    ff_rect area;
    ff_face faces[FF_CUBE_FACES];
    bool has_gaps;        // the lens does not image every pixel
    double magnification; // the faces' pixels to one of the picture's, on average
} ff_chart;

// Does nothing if it is already this chart. False if there is no memory, or once the back end's
// view is abandoned.
bool ff_chart_draw_up(ff_chart *chart, const ff_lens *lens, ff_rect area,
                      const ff_backend *backend);
void ff_chart_free(ff_chart *chart);
