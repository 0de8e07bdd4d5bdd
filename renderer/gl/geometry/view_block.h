// The uniforms of one shot; shaders/gl/lib/view.glsl explains the members.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/geometry/viewport.h"

enum { FF_MAX_SUNS = 4 };

typedef struct {
    float to_clip[4];
    float from_pixel[4];
    float depth[4];
    float size[4];
    float window[4];
    float to_world[3][4]; // columns
    float to_environment[3][4];
    float ambient[4];
    float background[4];
    float settings[4];
    float things[4];
    float floor_color[4];
    float floor_plane[4];
    float cells[4];
    int32_t grid[4];
    float sun_direction[FF_MAX_SUNS][4];
    float sun_color[FF_MAX_SUNS][4];
} ff_view_block;

// Sets the members up to `size`, and `to_world`.
void ff_view_block_project(ff_view_block *view, const ff_gl_viewport *viewport,
                           const ff_frustum *frustum);
// Sets the others up to `background`, and the exposure and the solid alpha.
void ff_view_block_describe(ff_view_block *view, const ff_shot *shot);

// Makes these the views that the shaders see. `buffer` is created if it is 0.
void ff_gl_bind_views(ff_gl *gl, GLuint *buffer, const ff_view_block *views, size_t count);
