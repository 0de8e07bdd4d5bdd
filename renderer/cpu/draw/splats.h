// A shot's Gaussian splats, blended at each pixel's centre as if there were no meshes. That serves
// every pixel in which no surface lies among them; the others are blended again, in part.
#pragma once

#include "renderer/cpu/draw/data.h"
#include "renderer/cpu/splats/blend.h"
#include "renderer/prepare/splats.h"

// Starts as {0}. All but `memory` is of the latest shot.
typedef struct {
    ff_buffer memory; // for `flat`
    const void *mesh; // one of those seen; the memory is kept as long as it is
    const ff_seen_splats *seen;
    ff_flat_splats flat;
    ff_raster_camera camera;
    ff_tiling squares;
    float *farthest;  // of each square
    ff_planes color;  // premultiplied sRGB, if the shot wants any colour
    ff_planes depths; // the z at which they become solid, or 0
    _Atomic bool shown;
} ff_splat_picture;

// Draws the picture, and writes into the shot's data layers the splats that lie before `surfaces`,
// unless that is NULL. Like the next, it is false if there is no memory.
bool ff_draw_splats(ff_splat_picture *picture, ff_workshop *workshop, const ff_shot *shot,
                    const ff_seen_splats *seen, const ff_lighting *lighting,
                    const ff_surfaces *surfaces);

void ff_splat_picture_forget(ff_splat_picture *picture, const void *mesh_or_texture);

// Blends into a square its splats, or if it is limited at least those with a z below `back`.
bool ff_blend_square(const ff_splat_picture *picture, ff_tools *tools, float back,
                     ff_splat_square *square);

// Makes solid splats a surface that faces the camera, in a relief.
void ff_add_splat_relief(const ff_splat_picture *picture, const ff_planes *relief);

// Splats are filtered already, so `to` gets back the `rough` pixels in which they border no mesh.
void ff_keep_splats_sharp(const ff_splat_picture *picture, const ff_surfaces *solids,
                          const ff_planes *rough, ff_area area, const ff_destination *to);

// Infinite where there is none.
static inline float ff_z_of_surface(const ff_splat_picture *picture, const ff_surfaces *surfaces,
                                    int32_t x, int32_t y) {
    const float depth = surfaces->depths[(ptrdiff_t)y * surfaces->stride + x];
    return depth == picture->camera.nothing ? INFINITY
                                            : ff_z_of_depth(&picture->camera, all(depth))[0];
}
