// What a ray has met, as one pixel of a framebuffer.
#pragma once

#include "renderer/rays/cast.h"
#include "renderer/rays/scene.h"
#include "renderer/views/framebuffer.h"

// Whether it has any of the layers that ff_write_surface writes.
bool ff_has_surface_layers(const ff_framebuffer *framebuffer);
// Writes the item, the element, the albedo, and that as the colour. `item` may be FF_NO_INDEX.
void ff_write_surface(const ff_framebuffer *framebuffer, size_t pixel, const ff_ray_scene *scene,
                      uint32_t item, ff_triangle_point point);

// Of the front of a triangle, in the world; of unit length unless it has no area.
ff_vec3 ff_face_normal(const ff_item *item, uint32_t element);

// Where a ray in the world meets the triangle that it hit at `t`, worked out again in doubles.
double ff_refine_hit(const ff_item *item, uint32_t element, ff_vec3 origin, ff_vec3 direction,
                     double t);
