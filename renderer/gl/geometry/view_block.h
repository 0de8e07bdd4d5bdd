// The uniforms of one shot; shaders/gl/host/view.glsl explains the members.
#pragma once

#include "renderer/gl/geometry/viewport.h"
#include "renderer/prepare/records.h"

typedef struct {
    ff_view_record record;
    float to_clip[4];
    float depth[4];
    float cells[4];
    int32_t grid[4];
} ff_view_block;

// Sets `to_clip`, `depth` and the record's `from_pixel`.
void ff_view_block_project(ff_view_block *view, const ff_gl_viewport *viewport,
                           const ff_frustum *frustum);

// Makes these the views that the shaders see. `buffer` is created if it is 0.
void ff_gl_bind_views(ff_gl *gl, GLuint *buffer, const ff_view_block *views, size_t count);
