// Lets the glass in one tile of a picture show the rest of it.
#pragma once

#include "renderer/backend.h"
#include "renderer/cpu/shade/lighting.h"

// Comes before each layer of a shot is blended, from the farthest. An overview that is not filled
// yet keeps the backdrop, and one that is sets `far`. It may be NULL. False if there is no memory.
bool ff_use_overview(ff_overview *overview, int32_t layer, const ff_texture *backdrop,
                     const ff_frustum *frustum, ff_far_backdrop *far);
