// For `ground_shadow`: the share of an even sky that the scene hides from each point of the floor.
#pragma once

#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/ground.h"

// Starts as {0}.
typedef struct {
    ff_image image;
    uint64_t changes_seen;
    ff_ground_fit fit; // of the image
} ff_gl_contact;

void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters, const ff_ground_fit *fit);
