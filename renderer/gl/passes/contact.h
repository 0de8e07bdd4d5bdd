// For `ground_shadow`: the share of an even sky that the scene hides from each point of the floor.
#pragma once

#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/ground.h"

// Starts as {0}.
typedef struct {
    ff_image heights, image;
    bool stale; // the image is yet to be made from the heights
    uint64_t changes_seen;
    ff_ground_fit fit; // of the image
} ff_gl_contact;

// Whether the image is the one for this fit and the casters as they are.
bool ff_gl_contact_serves(const ff_gl_contact *contact, const ff_prepared *prepared,
                          const ff_ground_fit *fit);
// Asks for the heights if it is not.
void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters, const ff_ground_fit *fit);
// Comes after ff_gl_draw_maps, and before the shots' views are bound.
void ff_gl_contact_bake(ff_gl_contact *contact, ff_gl *gl);
void ff_gl_contact_free(ff_gl_contact *contact, ff_gl *gl);
