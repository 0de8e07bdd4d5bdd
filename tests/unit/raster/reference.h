// What a triangle, line or point must cover, worked out pixel by pixel in double precision.
#pragma once

#include "renderer/scene/stage.h"

// Draws a stage of this one item, and compares every fragment with the reference. Only pixels whose
// centres are a small fraction of a pixel from an outline may go either way. Returns how many
// fragments there had to be.
size_t assert_matches_reference(const ff_item *item, const ff_frustum *frustum);
