// The shadow maps of a stage's lights, in one atlas. A map is drawn again only when its frustum or
// the stage has changed.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/passes/caster_maps.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    ff_table table;    // one record for each light that casts shadows, in the stage's order
    uint64_t revision; // of the stage that the maps show; 0: none
    float solid_alpha;
    FF_ARRAY(struct ff_shadow_light) lights;
    FF_ARRAY(struct ff_shadow_record) records;
} ff_gl_shadows;

static inline bool ff_light_casts(const ff_light *light) {
    return light->shadows.enabled && light->relative_to != FF_RELATIVE_OBJECT;
}

void ff_gl_shadows_update(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shot *shot,
                          const ff_box *receivers);
void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl);
