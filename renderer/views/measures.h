// The outputs that follow from a pixel's depth and its ray, and picks.
#pragma once

#include "renderer/views/take.h"

// Fills one sight's viewport of `distance`, `window_depth` and `position`, turns `normal` into the
// camera's axes if that was asked for, and answers the picks that lie in the viewport.
bool ff_measure(ff_take *take, size_t sight_index, ff_error *error);

// The [a, b] with which depth = b / (window depth + a). False for a parallel projection.
bool ff_unprojection(const ff_sight *sight, double pair[2]);
