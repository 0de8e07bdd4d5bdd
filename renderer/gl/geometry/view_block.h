// The uniforms of one shot; shaders/gl/host/view.glsl explains the members.
#pragma once

#include "renderer/gl/geometry/viewport.h"
#include "renderer/prepare/records.h"

typedef struct {
    ff_view_record record;
    ff_effects_record effects;
    float to_clip[4];
    float depth[4];
    float cells[4];
    int32_t grid[4];
    int32_t first_lamp, first_cell, first_shadow, unused;
} ff_view_block;

// Sets `to_clip`, `depth` and the record's `from_pixel`.
void ff_view_block_project(ff_view_block *view, const ff_gl_viewport *viewport,
                           const ff_frustum *frustum);

// Makes the first `count` of these the shots that the passes draw. `buffer` is created if it is 0.
void ff_gl_bind_views(ff_gl *gl, GLuint *buffer, const ff_view_block views[FF_MAX_BATCHED_SHOTS],
                      uint32_t count);
