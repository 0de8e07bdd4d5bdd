// Depth maps of what casts shadows, seen from somewhere other than the camera.
#pragma once

#include "renderer/gl/geometry/draw.h"
#include "renderer/prepare/casters.h"

// Starts as {0}.
typedef struct {
    ff_gl *gl;
    const ff_stage *stage;
    const ff_gl_materials *materials;
    ff_caster_bounds bounds;
    uint64_t revision;  // of the stage that `bounds` is of
    uint64_t triangles; // drawn since the last update
    ff_gl_draw_list list;
    GLuint view_buffer;
} ff_gl_casters;

void ff_gl_casters_update(ff_gl_casters *casters, ff_gl *gl, const ff_stage *stage,
                          const ff_gl_materials *materials);

// Fills the square of `atlas` at (x, y), and replaces the bound view. Blended and transmissive
// surfaces are in it where they stop at least `least_opacity` of the light.
void ff_gl_draw_caster_map(ff_gl_casters *casters, const ff_frustum *frustum, float least_opacity,
                           const ff_image *atlas, uint32_t x, uint32_t y);

void ff_gl_casters_free(ff_gl_casters *casters, ff_gl *gl);
