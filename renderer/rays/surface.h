// What an item is like at one point of one triangle, as the data outputs of a picture give it. A
// ray has no width, so textures are read at their finest level.
#pragma once

#include "renderer/scene/stage.h"

// The triangle's corners have the weights 1 - u - v, u and v.
typedef struct {
    uint32_t element; // in the order of the mesh's indices
    float u, v;
} ff_triangle_point;

// In the world.
void ff_triangle_corners(const ff_item *item, uint32_t element, ff_vec3 corners[3]);

// 0 in a cut-out's holes, a blended surface's alpha, and else 1.
float ff_coverage_at(const ff_item *item, ff_triangle_point point);
// Linear.
ff_vec3 ff_albedo_at(const ff_item *item, ff_triangle_point point);
// The unit shading normal, in the world, of the side that a ray in this direction sees.
ff_vec3 ff_normal_at(const ff_item *item, ff_triangle_point point, ff_vec3 direction);

// Each of these leads to the next, and is likely to miss the cache. Asking for one step of many
// points before the next step lets those waits overlap.
typedef enum { FF_FETCH_INDICES, FF_FETCH_VERTICES, FF_FETCH_TEXELS, FF_FETCH_STEPS } ff_fetch_step;

void ff_prefetch_normal(const ff_item *item, ff_triangle_point point, ff_fetch_step step);
