// Runs shaders/lib on surfaces. For C and C++.
#pragma once

#include "renderer/cpu/shade/group.h"

void ff_shade_group(const ff_local_lighting *local, ff_pixel_group *group);

// Sets the ground's relief where `relief` has nothing.
void ff_add_ground_relief(const ff_lighting *lighting, ff_area area, const ff_planes *relief);

// Four channels of premultiplied light for the pixels of an area, whose corner is their (0, 0): the
// environment if it is the `sky`, and the ground's shadow over it. Only the pixels for which
// `wanted` is negative need be right. `lamps` has room for all.
void ff_shade_behind(ff_local_lighting *local, uint32_t *lamps, ff_area area, ff_float2 offset,
                     bool sky, const ff_planes *wanted, const ff_planes *light);
