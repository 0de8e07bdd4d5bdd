// A depth buffer in memory, and meshes as the CPU's two rasterisers take them: sieve.h, which culls
// for the device, and renderer/simd/raster.h, which draws in its place.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/prepare/projection.h"

// Devices snap vertices to 1/256 of a pixel, moving them by up to half of that.
#define FF_SNAP_PIXELS 0.003F
#define FF_DEPTH_SLACK 4e-6F // as a share of the depth

// Starts as {0}.
typedef struct {
    ff_projection projection;
    uint32_t stride;        // floats a row, with room for a vector from any pixel on
    FF_ARRAY(float) depths; // as in the device's depth buffer
} ff_depth_map;

// A mesh as the camera sees it.
typedef struct {
    const ff_mesh *mesh;
    float to_camera[3][4];
    float slack; // metres by which rounding may move a vertex
    bool mirrored, two_sided, occludes;
} ff_seen_mesh;

// Pixels by which `slack` metres may move a point at a depth of 1, the near plane.
static inline float ff_slack_pixels(const ff_frustum *frustum, float slack) {
    double reach = fabs(frustum->cx) + fabs(frustum->cy) + frustum->width + frustum->height;
    return (float)((FF_MAX(frustum->fx, frustum->fy) + reach / 2) * slack / frustum->near);
}

// Rasterising needs a perspective projection, and a processor with AVX2.
bool ff_depth_map_suits(const ff_frustum *frustum);
// Empties it. False if there is no memory.
bool ff_depth_map_start(ff_depth_map *map, const ff_projection *projection);
void ff_depth_map_free(ff_depth_map *map);
