// The colour of a whole stage, for guessing at the light that bounces within it.
#pragma once

#include "renderer/scene/stage.h"

// The mean base colour of what casts shadows, weighted by the area of each item's bounds.
ff_vec3 ff_mean_albedo(const ff_stage *stage);
