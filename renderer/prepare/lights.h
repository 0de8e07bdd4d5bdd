// A stage's lights in a camera's space: the first directional ones without a size as the view's
// suns, and the rest as lamps.
#pragma once

#include "renderer/prepare/light_grid.h"
#include "renderer/prepare/records.h"

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_lamp_record) records;  // those that reach everywhere come first
    FF_ARRAY(ff_light_volume) volumes; // of the others, which have a range or a cone
} ff_lamps;

// Shadows are numbered in the order of the lights for which this holds.
static inline bool ff_light_casts(const ff_light *light) {
    return light->shadows.enabled && light->relative_to != FF_RELATIVE_OBJECT;
}

// How far a directional light's penumbra reaches to each side, a metre behind an edge. Else 0.
static inline double ff_light_spread(const ff_light *light) {
    const double widest = 120; // degrees; the tangent has no limit
    return light->type == FF_LIGHT_DIRECTIONAL ? tan(ff_radians(fmin(light->angle, widest) / 2))
                                               : 0;
}

// Without its shadow.
ff_lamp_record ff_lamp_record_of(const ff_stage_light *source, const ff_affine *to_camera);

// Sets the view's suns, and adds to its features. False if there is no memory.
bool ff_lights_prepare(const ff_stage *stage, const ff_affine *to_camera, ff_view_record *view,
                       ff_lamps *lamps, uint32_t *features);
void ff_lamps_free(ff_lamps *lamps);
