// `ground_shadow`: an invisible floor that shows the soft shadow of an even sky, and the shadows
// of lights that cast them.
#pragma once

#include "renderer/passes/caster_maps.h"

// Starts as {0}.
typedef struct {
    ff_image contact; // the share of the sky that the scene hides from each point of the floor
    ff_caster_key key;
    ff_affine to_contact; // from the world to places in `contact`, and to the height above it
} ff_ground;

// Around all that shadows can fall on, the ground included.
ff_box ff_job_receivers(const struct ff_job *job);

// Draws the ground's plane into the bound relief image, so that the sky maps shadow it.
void ff_draw_ground_relief(struct ff_job *job, const ff_defines *defines);
