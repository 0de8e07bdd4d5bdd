// The shadow maps of a stage's lights, in one atlas. A map is drawn again only when its frustum or
// the stage has changed.
#pragma once

#include "renderer/passes/caster_maps.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    ff_table table; // one record for each light that casts shadows, in the stage's order
    ff_caster_key key;
    FF_ARRAY(struct ff_shadow_light) lights;
    FF_ARRAY(struct ff_shadow_record) records;
} ff_shadow_maps;

static inline bool ff_light_casts(const ff_light *light) {
    return light->shadows.enabled && light->relative_to != FF_RELATIVE_OBJECT;
}

void ff_shadow_maps_free(ff_shadow_maps *shadows, ff_gl *gl);
