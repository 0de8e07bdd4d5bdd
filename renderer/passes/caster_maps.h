// Depth maps of what casts shadows, seen from somewhere other than the camera.
#pragma once

#include "renderer/prepare/casters.h"
#include "renderer/passes/geometry.h"

// Starts as {0}.
typedef struct {
    bool measured;
    uint64_t revision; // of the stage that `bounds` is of
    ff_caster_bounds bounds;
    ff_culler culler;
    ff_drawable drawable;
    GLuint view_buffer;
} ff_caster_maps;

// What a map depends on beside its frustum.
typedef struct {
    uint64_t revision;
    float solid_alpha;
    bool valid;
} ff_caster_key;

ff_caster_bounds ff_job_casters(struct ff_job *job);

// Sets `key` for the job, and tells whether it was the same before.
bool ff_caster_key_holds(const struct ff_job *job, ff_caster_key *key);

// Fills the square of `atlas` at (x, y). Only in FF_PHASE_SHOT, as it replaces the bound view.
// Blended and transmissive surfaces are in it where they stop at least `least_opacity` of the
// light.
void ff_draw_caster_map(struct ff_job *job, const ff_frustum *frustum, float least_opacity,
                        const ff_image *atlas, uint32_t x, uint32_t y);

void ff_caster_maps_free(ff_caster_maps *maps, ff_gl *gl);
