// The surfaces that a shot shows at one place in each pixel, each kind found when it is first
// wanted.
#pragma once

#include "renderer/cpu/draw/splats.h"

// Set the members up to `splats`, and leave the rest zero.
typedef struct {
    ff_workshop *workshop;
    ff_bins *bins; // working memory
    const ff_visible *visible;
    const ff_lighting *lighting;
    ff_float2 offset;
    bool numbered;                  // else only their depths are wanted
    const ff_splat_picture *splats; // if any show; they are part of the whole relief alone

    ff_surfaces solids, all;
    ff_planes solid_relief, relief;
} ff_seen_surfaces;

// Each is NULL if there is no memory.
const ff_surfaces *ff_solid_surfaces(ff_seen_surfaces *seen);
// With translucent ones, as far as they have the view's solid alpha: what the data outputs show.
const ff_surfaces *ff_all_surfaces(ff_seen_surfaces *seen);
const ff_planes *ff_solid_relief(ff_seen_surfaces *seen);
const ff_planes *ff_whole_relief(ff_seen_surfaces *seen);

void ff_seen_surfaces_give_back(ff_seen_surfaces *seen);
