// Clips a triangle in the camera's space, then finds the exact span of each row in doubles.
#include "renderer/prepare/polygon.h"
#include "renderer/simd/triangles.h"
#include "renderer/simd/vectors.h"

#ifdef FF_LANES

enum { ROWS = 4 }; // whose spans are found at once
// Clipping leaves alone every corner that a small triangle may share.
enum { CLIP_REACH = SMALL_REACH + 64 };

typedef double doubles __attribute__((vector_size(32)));

typedef struct {
    double x[FF_LANES], y[FF_LANES]; // snapped, in subpixels
    ff_vec3 depth;                   // = x * .x + y * .y + .z at the pixel (x, y)
    float nearest, farthest;
} outline;

// It crosses row y at x = (y * down + start) * scale, which is never a whole number.
typedef struct {
    double across, down, start, scale;
} edge;

KERNEL edge edge_of(const outline *shape, int from, int to, double sign) {
    double across = (shape->y[from] - shape->y[to]) * sign + 0.0; // never -0
    double down = (shape->x[to] - shape->x[from]) * sign;
    bool owned = across > 0 || (across == 0 && down > 0); // a left or a top edge
    return (edge){across, down * FF_SUBPIXELS,
                  (owned ? 0.5 : -0.5) - across * shape->x[from] - down * shape->y[from],
                  -1 / (across * FF_SUBPIXELS)};
}

KERNEL void fill_span(ff_pen *pen, const outline *shape, int32_t y, int32_t first, int32_t last,
                      bool numbered, bool cut) {
    const floats start = all((float)(shape->depth.x * first + shape->depth.y * y + shape->depth.z));
    const floats slope = all((float)shape->depth.x);
    const floats end = all((float)(last - first));
    const floats nearest = all(shape->nearest);
    const floats farthest = all(shape->farthest);
    floats across = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int32_t x = first; x <= last; x += FF_LANES, across += FF_LANES) {
        paint(pen, numbered, cut, x, y, at_least(end, across),
              least(most(across * slope + start, farthest), nearest));
    }
}

// The triangle of the outline's corners 0, `second` and the next.
KERNEL void fill(ff_pen *pen, const outline *shape, int second, bool numbered, bool cut) {
    const ff_frustum *frustum = &pen->map->projection.frustum;
    const double *x = shape->x;
    const double *y = shape->y;
    int third = second + 1;
    double area = (x[second] - x[0]) * (y[third] - y[0]) - (x[third] - x[0]) * (y[second] - y[0]);
    if (area == 0 || (!pen->seen->two_sided && (area > 0) != pen->seen->mirrored)) {
        return;
    }
    double sign = area > 0 ? 1 : -1;
    const edge edges[3] = {edge_of(shape, 0, second, sign), edge_of(shape, second, third, sign),
                           edge_of(shape, third, 0, sign)};
    int32_t top = (int32_t)ceil(FF_MIN(y[0], FF_MIN(y[second], y[third])) / FF_SUBPIXELS);
    int32_t bottom = (int32_t)floor(FF_MAX(y[0], FF_MAX(y[second], y[third])) / FF_SUBPIXELS);
    bottom = FF_MIN(bottom, (int32_t)frustum->height - 1);
    for (top = FF_MAX(top, 0); top <= bottom; top += ROWS) {
        doubles rows = (doubles){0, 1, 2, 3} + (double)top;
        doubles low = _mm256_setzero_pd();
        doubles high = _mm256_set1_pd(frustum->width - 1);
#pragma GCC unroll 3
        for (int at = 0; at < 3; at++) {
            doubles crossing = (rows * edges[at].down + edges[at].start) * edges[at].scale;
            low = edges[at].across >= 0 ? (doubles)_mm256_max_pd(crossing, low) : low;
            high = edges[at].across < 0 ? (doubles)_mm256_min_pd(crossing, high) : high;
        }
        low = _mm256_min_pd(_mm256_ceil_pd(low), _mm256_set1_pd(frustum->width));
        high = _mm256_max_pd(_mm256_floor_pd(high), _mm256_set1_pd(-1));
        for (int row = 0; row < ROWS && top + row <= bottom; row++) {
            fill_span(pen, shape, top + row, (int32_t)low[row], (int32_t)high[row], numbered, cut);
        }
    }
}

static void clip(const ff_frustum *frustum, ff_polygon *polygon) {
    double across = CLIP_REACH + frustum->width;
    double down = CLIP_REACH + frustum->height;
    ff_polygon_clip(polygon, FF_VEC3(0, 0, 1), -(double)(float)frustum->near);
    ff_polygon_clip(polygon, FF_VEC3(frustum->fx, 0, across + frustum->cx), 0);
    ff_polygon_clip(polygon, FF_VEC3(-frustum->fx, 0, across - frustum->cx), 0);
    ff_polygon_clip(polygon, FF_VEC3(0, frustum->fy, down + frustum->cy), 0);
    ff_polygon_clip(polygon, FF_VEC3(0, -frustum->fy, down - frustum->cy), 0);
}

static ff_vec3 depth_plane(const ff_frustum *frustum, const ff_vec3 corners[3]) {
    ff_vec3 normal =
        ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
    normal = ff_scale(normal, frustum->near / ff_dot(normal, corners[0]));
    double across = normal.x / frustum->fx;
    double down = normal.y / frustum->fy;
    return FF_VEC3(across, down, normal.z - across * frustum->cx - down * frustum->cy);
}

// False if rounding has put a corner far outside what it was clipped to.
KERNEL bool trace(const ff_frustum *frustum, const ff_polygon *polygon, outline *shape) {
    vectors corners;
    for (int at = 0; at < FF_LANES; at++) {
        for (int axis = 0; axis < 3; axis++) {
            corners.at[axis][at] = (float)polygon->corners[at < polygon->count ? at : 0].at[axis];
        }
    }
    points point = to_picture(frustum, corners.at[0], corners.at[1], corners.at[2]);
    ints x = to_ints(point.x * FF_SUBPIXELS);
    ints y = to_ints(point.y * FF_SUBPIXELS);
    for (int at = 0; at < polygon->count; at++) {
        shape->x[at] = x[at];
        shape->y[at] = y[at];
    }
    shape->nearest = FF_MIN(largest_lane(point.depth), 1);
    shape->farthest = -largest_lane(-point.depth);
    return bits_of(at_least(all(1 << 17), magnitude(point.x) + magnitude(point.y))) == 0xFF;
}

AVX2 void ff_draw_large_triangle(ff_pen *pen) {
    const ff_frustum *frustum = &pen->map->projection.frustum;
    const ff_mesh *mesh = pen->seen->mesh;
    vectors local = grey(all(0));
    for (int at = 0; at < 3; at++) {
        const float *position = mesh->positions + (size_t)3 * mesh->indices[3 * pen->triangle + at];
        for (int axis = 0; axis < 3; axis++) {
            local.at[axis][at] = position[axis];
        }
    }
    ff_polygon polygon;
    polygon.count = 3;
    for (int axis = 0; axis < 3; axis++) {
        floats seen = apply_row(pen->seen->to_camera[axis], local.at[0], local.at[1], local.at[2]);
        for (int at = 0; at < 3; at++) {
            polygon.corners[at].at[axis] = seen[at];
        }
    }
    outline shape;
    shape.depth = depth_plane(frustum, polygon.corners);
    clip(frustum, &polygon);
    polygon.count = FF_MIN(polygon.count, FF_LANES);
    if (polygon.count >= 3 && trace(frustum, &polygon, &shape)) {
        pen->left = (int32_t)FF_CLAMP(shape.x[0] / FF_SUBPIXELS, 0, frustum->width);
        pen->top = (int32_t)FF_CLAMP(shape.y[0] / FF_SUBPIXELS, 0, frustum->height);
        for (int second = 1; second + 1 < polygon.count; second++) {
            FF_WITH_PEN(fill, pen, &shape, second);
        }
    }
}

#endif
