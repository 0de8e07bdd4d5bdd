// Puts a cluster into the picture, eight points at a time.
#pragma once

#include "renderer/cull/depth_map.h"
#include "renderer/cull/lanes.h"

#ifdef FF_LANES

enum { SMALL_REACH = 4096 }; // pixels from the picture within which floats will do

// A cluster's vertices in the picture. Those beyond SMALL_REACH or before the near plane have a
// depth of -1: their triangles need clipping.
typedef struct {
    float x[FF_CLUSTER_VERTICES], y[FF_CLUSTER_VERTICES], depth[FF_CLUSTER_VERTICES];
} vertices;

typedef struct {
    floats x, y, depth;
} points;

// The steps are spelt out, so that a vertex rounds alike wherever these are used.
KERNEL floats apply_row(const float row[4], floats x, floats y, floats z) {
    return multiply_add(x, row[0], multiply_add(y, row[1], multiply_add(z, row[2], all(row[3]))));
}

KERNEL points to_picture(const ff_frustum *frustum, floats x, floats y, floats z) {
    floats reciprocal = 1 / z;
    return (points){multiply_add(x * reciprocal, (float)frustum->fx, all((float)frustum->cx)),
                    multiply_add(y * reciprocal, (float)frustum->fy, all((float)frustum->cy)),
                    reciprocal * (float)frustum->near};
}

KERNEL points project(const ff_depth_map *map, const ff_seen_mesh *seen, floats x, floats y,
                      floats z) {
    return to_picture(&map->projection.frustum, apply_row(seen->to_camera[0], x, y, z),
                      apply_row(seen->to_camera[1], x, y, z),
                      apply_row(seen->to_camera[2], x, y, z));
}

KERNEL floats is_past_near_plane(floats depth) {
    return both(_mm256_cmp_ps(depth, all(0), _CMP_GT_OQ), at_least(all(1), depth));
}

KERNEL bool box_may_show(const ff_depth_map *map, const ff_seen_mesh *seen,
                         const ff_cluster *cluster, float slack_pixels) {
    const ff_frustum *frustum = &map->projection.frustum;
    points box =
        project(map, seen, _mm256_blend_ps(all(cluster->min[0]), all(cluster->max[0]), 0xAA),
                _mm256_blend_ps(all(cluster->min[1]), all(cluster->max[1]), 0xCC),
                _mm256_blend_ps(all(cluster->min[2]), all(cluster->max[2]), 0xF0));
    if (bits_of(is_past_near_plane(box.depth)) != 0xFF) {
        return true;
    }
    float nearest = largest_lane(box.depth);
    float reach = 2 * FF_SNAP_PIXELS + slack_pixels * nearest;
    float left = ceilf(FF_MAX(-largest_lane(-box.x) - reach, 0));
    float top = ceilf(FF_MAX(-largest_lane(-box.y) - reach, 0));
    float right = FF_MIN(largest_lane(box.x) + reach, (float)frustum->width - 1);
    float bottom = FF_MIN(largest_lane(box.y) + reach, (float)frustum->height - 1);
    if (!(left <= right && top <= bottom)) {
        return false;
    }
    floats depth =
        all(nearest * (1 + FF_DEPTH_SLACK + nearest * seen->slack / (float)frustum->near));
    int last = (int)left + ((int)right - (int)left) / FF_LANES * FF_LANES;
    floats tail = at_least(all(right - (float)last), (floats){0, 1, 2, 3, 4, 5, 6, 7});
    for (size_t y = (size_t)top; y <= (size_t)bottom; y++) {
        const float *row = map->depths.items + y * map->stride;
        floats farthest = _mm256_blendv_ps(all(INFINITY), _mm256_loadu_ps(row + last), tail);
        for (int x = (int)left; x < last; x += FF_LANES) {
            farthest = least(farthest, _mm256_loadu_ps(row + x));
        }
        if (bits_of(at_least(depth, farthest))) {
            return true;
        }
    }
    return false;
}

KERNEL void project_vertices(const ff_depth_map *map, const ff_seen_mesh *seen,
                             const ff_cluster *cluster, vertices *out) {
    const ff_frustum *frustum = &map->projection.frustum;
    const uint32_t *indices = seen->mesh->cluster_vertices.items + cluster->first_vertex;
    for (int at = 0; at < cluster->vertex_count; at++) {
        const float *position = seen->mesh->positions + (size_t)3 * indices[at];
        out->x[at] = position[0];
        out->y[at] = position[1];
        out->depth[at] = position[2];
    }
    for (int at = cluster->vertex_count; at % FF_LANES; at++) {
        out->x[at] = out->y[at] = out->depth[at] = 0;
    }
    for (int at = 0; at < cluster->vertex_count; at += FF_LANES) {
        points point = project(map, seen, _mm256_loadu_ps(out->x + at),
                               _mm256_loadu_ps(out->y + at), _mm256_loadu_ps(out->depth + at));
        floats small =
            both(at_least(all(SMALL_REACH + (float)frustum->width), magnitude(point.x)),
                 at_least(all(SMALL_REACH + (float)frustum->height), magnitude(point.y)));
        small = both(small, is_past_near_plane(point.depth));
        _mm256_storeu_ps(out->x + at, point.x);
        _mm256_storeu_ps(out->y + at, point.y);
        _mm256_storeu_ps(out->depth + at, _mm256_blendv_ps(all(-1), point.depth, small));
    }
}

KERNEL points fetch_corner(const vertices *from, const uint8_t *corners, int count, int corner) {
    points point = {all(0), all(0), all(0)};
#pragma GCC unroll 8
    for (int lane = 0; lane < FF_LANES; lane++) {
        uint8_t vertex = corners[3 * (lane < count ? lane : 0) + corner];
        point.x[lane] = from->x[vertex];
        point.y[lane] = from->y[vertex];
        point.depth[lane] = from->depth[vertex];
    }
    return point;
}

#endif
