// Lets objects fall on an area until they lie still. Lengths are scaled as in bullet.h. Any thread.
#pragma once

#include "clients/cli/capture/physics/solid.h"
#include "clients/cli/capture/script/chance.h"

typedef struct {
    const ff_fixed_shape *ground;
    int up;       // the axis
    ff_box area;  // along that axis, from under the ground to where objects come from
    bool is_open; // they may come from higher than that, and so from above any pile
    double floor; // the lowest ground that they can reach in the area
} ff_drop_site;

// Sets `floor`. False if there is no ground in the area.
bool ff_survey_site(ff_drop_site *site);

typedef struct {
    const ff_solid *solid;
    // The results.
    bool rests;        // false if it has fallen off or stuck in another, time after time
    ff_body_pose pose; // of the model's own origin
} ff_dropped;

// The same arguments give the same poses.
void ff_drop(const ff_drop_site *site, ff_chance chance, ff_dropped *objects, size_t count);
