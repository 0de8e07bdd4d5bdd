// How far effects look around a pixel. See also ff_effects_reach.
#pragma once

#include "renderer/pipeline.h"

// The most pixels that the radius of ambient occlusion spans.
uint32_t ff_crease_pixels(const ff_ambient_occlusion *settings, const ff_frustum *whole);
