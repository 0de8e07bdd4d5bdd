// The rasteriser's own parts: from triangles and single fragments to pixels.
#pragma once

#include "renderer/cpu/raster/state.h"

// Each function is [0] + x * [1] + y * [2].
typedef struct {
    int32_t left, top, right, bottom; // inclusive, and within the tile
    int32_t edges[3][3];              // of the pixel from (left, top); not negative inside
    int32_t origin[2];                // a pixel that the triangle alone decides
    float depth[3];                   // of the pixel from there
    float nearest, farthest;
    int32_t number;
} ff_triangle;

FF_INLINE floats ff_depth_along(floats start, floats slope, floats steps, floats farthest,
                                floats nearest) {
    return least(most(multiply_add(steps, slope, start), farthest), nearest);
}

void ff_scan_triangle(ff_raster *raster, const ff_triangle *triangle);
// Hands over fragments that have not been tested against the target.
void ff_put_fragments(ff_raster *raster, const ff_fragments *fragments);

// Sets up and draws the last `count` of the triangles that wait, at most a vector of them.
void ff_draw_waiting(ff_raster *raster, uint32_t count);
// A triangle of any size within the guard band, whose corners are x, y and depth.
void ff_draw_large_triangle(ff_raster *raster, const float corners[3][3], const ff_seen *seen,
                            int32_t number);
// Any triangle of a mesh.
void ff_draw_clipped_triangle(ff_raster *raster, const ff_seen *seen, size_t triangle,
                              int32_t number);
// A piece of points or lines, or of triangles that are drawn as lines.
void ff_draw_strokes(ff_raster *raster, uint32_t piece);

// A triangle's corners in the camera's space, as they are projected.
static inline void ff_corners_of(const ff_seen *seen, const uint32_t *indices, int count,
                                 ff_vec3 corners[3]) {
    vectors local = {{all(0), all(0), all(0)}};
    for (int at = 0; at < count; at++) {
        for (int axis = 0; axis < 3; axis++) {
            local.at[axis][at] = seen->batch->key.mesh->positions[3 * (size_t)indices[at] + axis];
        }
    }
    vectors seen_at = moved(seen->to_camera, local);
    for (int at = 0; at < count; at++) {
        corners[at] = FF_VEC3(seen_at.at[0][at], seen_at.at[1][at], seen_at.at[2][at]);
    }
}

// `area` is positive if the corners run clockwise in the picture.
static inline bool ff_side_is_drawn(const ff_seen *seen, double area) {
    return area != 0 && (seen->two_sided || (area > 0) == (bool)seen->batch->key.mirrored);
}
