// The point of a scene's triangles that is nearest to a place. Any number of threads at once.
#pragma once

#include "renderer/rays/scene.h"
#include "renderer/rays/surface.h"

typedef struct {
    uint32_t item; // in the stage; FF_NO_INDEX if nothing is within reach
    ff_triangle_point point;
    ff_vec3 position; // in the world
    double distance;
} ff_nearest_surface;

// `place` is in the world, and `reach` may be INFINITY. Both faces count, and so does a triangle's
// whole area, whatever its alpha.
ff_nearest_surface ff_find_nearest(const ff_ray_scene *scene, ff_vec3 place, double reach);
