// For `ground_shadow`: the share of an even sky that the scene hides from each point of the floor.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/passes/caster_maps.h"

// Starts as {0}.
typedef struct {
    ff_image image;
    uint64_t revision;    // of the stage that it shows; 0: none
    ff_affine from_world; // to places in the image, and to the height above it
} ff_gl_contact;

// Around all that shadows can fall on, the ground included.
ff_box ff_gl_ground_receivers(const ff_shot *shot);

void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters, const ff_shot *shot);
