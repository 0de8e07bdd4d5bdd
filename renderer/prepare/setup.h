// All that is decided for one shot before either back end draws it.
#pragma once

#include "renderer/backend.h"
#include "renderer/prepare/ground.h"
#include "renderer/prepare/lights.h"
#include "renderer/prepare/shadows.h"
#include "renderer/prepare/sky.h"
#include "renderer/prepare/splats.h"

// A pixel's samples, if it has several, come in runs of this many: one run, or one in each quarter.
enum { FF_SAMPLE_RUN = 4, FF_PIXEL_LOBE_RAYS = 128 };

// Starts as {0}, and is used again for each shot.
typedef struct {
    uint32_t features; // of the view
    uint32_t samples;  // of the colour: 1, 4 or 16; 0 if none is wanted
    ff_view_record view;
    ff_effects_record effects;
    ff_seen_splats splats;
    // The rest are for the colour, as far as the features call for them.
    ff_box receivers;
    ff_lamps lamps;
    ff_shadow_set shadows;
    ff_ground_fit ground;
    ff_sky sky;
} ff_shot_setup;

// `prepared` has the shot's batches. `sky_triangles` is as for ff_sky_prepare. False if there is no
// memory, or if it sees too many splats.
bool ff_shot_set_up(ff_shot_setup *setup, ff_prepared *prepared, const ff_shot *shot,
                    uint64_t sky_triangles);
// For a shot that fails in one of those ways: says which, and is false.
bool ff_fail_shot(const ff_shot_setup *setup, ff_error *error);
void ff_shot_setup_free(ff_shot_setup *setup);

// Along the up axis.
double ff_ground_height(const ff_shot *shot);

// The width of the edges that stand in for triangles in the colour; else 0.
static inline float ff_wire_width(const ff_effects *effects) {
    return effects->wireframe.enabled ? FF_MAX(effects->wireframe.width, 1) : 0;
}

// The lines of a node's normals take the colour of its wires, if those have one.
static inline const float *ff_normal_line_color(const ff_visualize *visualize) {
    static const float BLUE[4] = {0.1F, 0.35F, 1, 1};
    return visualize->wireframe.given ? visualize->wireframe.value : BLUE;
}

// Where a sample lies from its pixel's centre.
ff_float2 ff_sample_offset(uint32_t sample, uint32_t samples);
// For the `index`th of `count` shadings of each pixel, which share the lobes' rays out.
void ff_take_lobe_rays(ff_view_record *view, uint32_t index, uint32_t count);
