// A stage in two colours, for guessing at the light that bounces within it.
#pragma once

#include "renderer/prepare/casters.h"

typedef struct {
    ff_vec3
        things; // the mean base colour of all casters but the floor, by the area of their bounds
    ff_vec3 floor;
    ff_vec3 floor_normal; // of the side that the things are on; zero without a floor
    ff_vec3 floor_point;  // on that side
} ff_scenery;

// The mean base colour of an item.
ff_vec3 ff_rough_albedo(const ff_item *item);
ff_scenery ff_find_scenery(const ff_stage *stage, const ff_caster_bounds *casters);
