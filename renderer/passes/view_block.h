// The uniforms of one shot; shaders/lib/view.glsl explains the members.
#pragma once

#include "renderer/prepare/projection.h"

enum { FF_BLOCK_VIEW, FF_BLOCK_MATERIAL, FF_BLOCK_SKY }; // uniform buffer bindings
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

// Geometry is drawn with a viewport that is this many pixels larger than its target all round.
// That spares llvmpipe most clipping, and keeps wide points whose centres lie outside.
uint32_t ff_guard_band(const ff_frustum *frustum, uint32_t largest_side);

// Sets the members up to `size`, and `to_world`.
void ff_view_block_project(ff_view_block *view, const ff_projection *projection,
                           uint32_t largest_side);

// Stores the linear part of a transform as a mat3.
void ff_store_mat3(const ff_affine *m, float columns[3][4]);
