// What is worked out from a relief: how much of the far light reaches it, and its outline.
#pragma once

#include "renderer/cpu/draw/workshop.h"
#include "renderer/cpu/post/filters.h"

// Borrows and fills the other planes of `openness` from its relief, as far as `features` has
// FF_CREASES and FF_SKY_OCCLUSION. With FF_GROUND and the latter, the ground joins the relief. Like
// the next, it is false if there is no memory.
bool ff_find_openness(ff_workshop *workshop, const ff_lighting *lighting, uint32_t features,
                      const ff_sky_depths *sky, ff_openness *openness);

// As ff_find_ink, all over.
bool ff_add_ink(ff_workshop *workshop, const ff_lighting *lighting, const ff_planes *relief,
                float share, bool goes_on, const ff_planes *ink);
