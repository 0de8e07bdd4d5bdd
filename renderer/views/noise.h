// A sensor's noise. A pixel's follows from the seed, the camera's pose and its place alone.
#pragma once

#include "renderer/views/take.h"

static inline bool ff_disturbs_depths(const ff_effects *effects) {
    return effects->noise.depth > 0 || effects->noise.grazing > 0;
}

// To the framebuffer's depths in the sight's viewport. Its normals are still in the world.
void ff_add_depth_noise(const ff_take *take, const ff_sight *sight);
// To the `color` output, if there is one.
void ff_add_color_noise(const ff_take *take);
