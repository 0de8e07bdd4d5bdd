// Finds what a ray meets, given a pinhole picture's items, elements and depths around it. The ray
// is cast at the triangles that the four nearest pixels show, so the answer is exact wherever
// triangles are larger than pixels, and within a pixel elsewhere.
#pragma once

#include "renderer/views/framebuffer.h"

enum {
    FF_SURFACE_LAYERS = FF_BIT(FF_LAYER_DEPTH) | FF_BIT(FF_LAYER_ITEM) | FF_BIT(FF_LAYER_ELEMENT),
    FF_KEPT_FACETS = 64
};

// A triangle in the camera's space. Where a ray meets its plane, ray · sides[n] is corner n's
// weight divided by the depth.
typedef struct {
    uint32_t item, element;
    ff_vec3 sides[3]; // zero for a line or a point
    bool solid;       // it has no holes
    bool large;       // if a ray passes beside it, the pixels around show what is there
} ff_facet;

typedef struct {
    const ff_stage *stage;
    const ff_frustum *frustum;
    const ff_framebuffer *framebuffer;
    bool filled; // triangles were drawn whole, not as wires

    ff_affine to_camera;
    uint32_t item; // that `item_to_camera` is of
    ff_affine item_to_camera;
    ff_facet facets[FF_KEPT_FACETS];
} ff_probe;

typedef struct {
    size_t index; // of a pixel that shows it
    double depth; // 0: nothing
} ff_sighting;

// Given the first four members, and the rest zero.
void ff_probe_start(ff_probe *probe);

// The ray has a z of 1 and passes through the pixel (x, y), which has neighbours on all sides.
ff_sighting ff_probe_cast(ff_probe *probe, ff_vec3 ray, double x, double y);
