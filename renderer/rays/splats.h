// A stage's Gaussian splats, for lidar and queries. They are not in the Embree scene. A ray meets
// each where it is densest along it, and stops at the one that makes their blend solid.
#pragma once

#include "renderer/rays/cast.h"
#include "renderer/rays/scene.h"

// Replaces each hit that splats lie before, or in place of none. A point's element is the splat.
void ff_cast_at_splats(const ff_ray_scene *scene, float solid_alpha, const ff_ray_span *rays,
                       size_t count, ff_ray_hit *hits);

typedef struct {
    uint32_t item, element;
    ff_vec3 position;
    double distance;
} ff_nearest_splat;

// Of the centres of those with at least that opacity. `item` is FF_NO_INDEX if none is nearer than
// `reach`.
ff_nearest_splat ff_find_nearest_splat(const ff_ray_scene *scene, ff_vec3 place, double reach,
                                       float least_opacity);
