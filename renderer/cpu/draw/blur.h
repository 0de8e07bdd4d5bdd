// A nine-tap Gaussian blur.
#pragma once

#include "renderer/cpu/draw/workshop.h"

// Blurs each of a picture's channels `passes` times along one axis, downwards first and then by
// turns. They are zero outside `area`. False if there is no memory.
bool ff_blur_planes(ff_workshop *workshop, const ff_planes *planes, ff_area area, uint32_t passes);
