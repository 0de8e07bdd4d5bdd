// How far effects look around a pixel.
#pragma once

#include "renderer/backend.h"

// Pixels by which the tiles of a picture must overlap. `layers` has the FF_BIT of each that is
// wanted.
uint32_t ff_effects_reach(const ff_effects *effects, uint32_t layers);
