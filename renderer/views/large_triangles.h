// The device places corners in floats, which moves the plane of a kilometre of floor by a tenth of
// a millimetre. Where such a triangle is close to the camera, its depths are worked out again.
#pragma once

#include "renderer/views/framebuffer.h"
#include "renderer/views/sight.h"

// Whether a sight needs that; it then needs the framebuffer's items and elements too.
bool ff_sees_large_triangle(const ff_layout *layout, const ff_sight *sight);

// The items that may have such triangles, as they are placed now.
typedef struct {
    uint32_t number; // in the framebuffer's items
    const ff_mesh *mesh;
    ff_affine to_world;
} ff_broad_item;

typedef FF_LIST(ff_broad_item) ff_broad_items;

// False if there is no memory.
bool ff_keep_broad_items(const ff_layout *layout, ff_arena *arena, ff_broad_items *kept);

void ff_refine_depths(ff_broad_items broad, const ff_sight *sight,
                      const ff_framebuffer *framebuffer);
