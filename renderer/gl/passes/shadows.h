// The shadow maps of the waiting shots' lights, in one atlas. A map stays there for later shots
// with the same frustum, and is drawn again only where casters have changed.
#pragma once

#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/shadows.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    uint64_t filled;       // texels, along a Z-order curve
    uint64_t filled_later; // of those, for the latest batch's shots after its first
    bool cut_short;        // that batch ended for lack of room
    ff_map maps;           // that the atlas holds, by their frustum
    uint64_t batch;        // counts them
    FF_ARRAY(struct ff_gl_wanted_map) wanted; // by one shot
    FF_ARRAY(struct ff_gl_shadow) records;    // of the waiting shots
    GLuint buffer;
} ff_gl_shadows;

// Asks for the maps that the casters' shot lacks, and tells its view of them. False, with nothing
// done, if the earlier shots must be drawn first.
bool ff_gl_shadows_add(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shadow_set *set,
                       ff_view_block *view);
// For the waiting shots' passes. The next shot starts a new batch.
void ff_gl_shadows_bind(ff_gl_shadows *shadows, ff_gl *gl);

// Empties the atlas.
void ff_gl_shadows_forget(ff_gl_shadows *shadows);
void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl);
