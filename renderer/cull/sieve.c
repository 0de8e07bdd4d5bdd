#include "renderer/cull/sieve.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/cull/lanes.h"
#include "renderer/cull/sieve_triangle.h"

enum { LANES = 8 };
static const float RELAXED_SHARE = 0.98F;

bool ff_sieve_can_run(const ff_projection *projection) {
    return !projection->frustum.orthographic && ff_has_lanes();
}

bool ff_sieve_start(ff_sieve *sieve, const ff_projection *projection) {
    uint32_t width = projection->frustum.width;
    sieve->projection = *projection;
    sieve->stride = (width + 2 * LANES - 1) / LANES * LANES;
    sieve->depths.count = (size_t)sieve->stride * projection->frustum.height;
    if (!ff_array_reserve(&sieve->depths, sieve->depths.count)) {
        return false;
    }
    // Nothing passes in the padding, so a row's last vector needs no mask.
    float *depths = sieve->depths.items;
    for (uint32_t x = 0; x < sieve->stride; x++) {
        depths[x] = x < width ? projection->nothing : INFINITY;
    }
    for (size_t at = sieve->stride; at < sieve->depths.count; at += sieve->stride) {
        memcpy(depths + at, depths, sieve->stride * sizeof *depths);
    }
    return true;
}

void ff_sieve_relax(ff_sieve *sieve) {
    const float nothing = sieve->projection.nothing;
    for (size_t at = 0; at < sieve->depths.count; at += LANES) {
        float *depths = sieve->depths.items + at;
        for (int lane = 0; lane < LANES; lane++) {
            depths[lane] = FF_MAX(depths[lane] * RELAXED_SHARE, nothing);
        }
    }
}

void ff_sieve_free(ff_sieve *sieve) {
    free(sieve->depths.items);
    *sieve = (ff_sieve){0};
}

#ifndef FF_LANES

uint64_t ff_sieve_cluster(ff_sieve *sieve, const ff_sieve_mesh *seen, const ff_cluster *cluster) {
    (void)sieve;
    (void)seen;
    return UINT64_MAX >> (64 - cluster->triangle_count);
}

#else

enum { SPAN_PIXELS = 24 }; // wider triangles find each row's span instead of scanning their box
static const float SMALL_REACH = 4096; // pixels from the picture within which floats will do

// A cluster's vertices in the picture. Those that need ff_sieve_set_up_large have a depth of -1.
typedef struct {
    float x[FF_CLUSTER_VERTICES], y[FF_CLUSTER_VERTICES], depth[FF_CLUSTER_VERTICES];
} vertices;

typedef struct {
    floats x, y, depth;
} points;

KERNEL float largest_lane(floats value) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

KERNEL floats apply_row(const float row[4], floats x, floats y, floats z) {
    return x * row[0] + (y * row[1] + (z * row[2] + row[3]));
}

KERNEL points project(const ff_sieve *sieve, const ff_sieve_mesh *seen, floats x, floats y,
                      floats z) {
    const ff_frustum *frustum = &sieve->projection.frustum;
    floats reciprocal = 1 / apply_row(seen->to_camera[2], x, y, z);
    return (points){apply_row(seen->to_camera[0], x, y, z) * reciprocal * (float)frustum->fx +
                        (float)frustum->cx,
                    apply_row(seen->to_camera[1], x, y, z) * reciprocal * (float)frustum->fy +
                        (float)frustum->cy,
                    reciprocal * (float)frustum->near};
}

KERNEL floats is_past_near_plane(floats depth) {
    return both(_mm256_cmp_ps(depth, all(0), _CMP_GT_OQ), at_least(all(1), depth));
}

KERNEL bool box_may_show(const ff_sieve *sieve, const ff_sieve_mesh *seen,
                         const ff_cluster *cluster, float slack_pixels) {
    const ff_frustum *frustum = &sieve->projection.frustum;
    points box =
        project(sieve, seen, _mm256_blend_ps(all(cluster->min[0]), all(cluster->max[0]), 0xAA),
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
    int last = (int)left + ((int)right - (int)left) / LANES * LANES;
    floats tail = at_least(all(right - (float)last), (floats){0, 1, 2, 3, 4, 5, 6, 7});
    for (size_t y = (size_t)top; y <= (size_t)bottom; y++) {
        const float *row = sieve->depths.items + y * sieve->stride;
        floats farthest = _mm256_blendv_ps(all(INFINITY), _mm256_loadu_ps(row + last), tail);
        for (int x = (int)left; x < last; x += LANES) {
            farthest = least(farthest, _mm256_loadu_ps(row + x));
        }
        if (bits_of(at_least(depth, farthest))) {
            return true;
        }
    }
    return false;
}

KERNEL void project_vertices(const ff_sieve *sieve, const ff_sieve_mesh *seen,
                             const ff_cluster *cluster, vertices *out) {
    const ff_frustum *frustum = &sieve->projection.frustum;
    const uint32_t *indices = seen->mesh->cluster_vertices.items + cluster->first_vertex;
    for (int at = 0; at < cluster->vertex_count; at++) {
        const float *position = seen->mesh->positions + (size_t)3 * indices[at];
        out->x[at] = position[0];
        out->y[at] = position[1];
        out->depth[at] = position[2];
    }
    for (int at = cluster->vertex_count; at % LANES; at++) {
        out->x[at] = out->y[at] = out->depth[at] = 0;
    }
    for (int at = 0; at < cluster->vertex_count; at += LANES) {
        points point = project(sieve, seen, _mm256_loadu_ps(out->x + at),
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

// Narrows a row to the columns, counted from the left, in which the triangle may cover a pixel.
KERNEL void find_span(const ff_sieve_triangle *triangle, const float reciprocals[3], float y,
                      int *first, int *last) {
    float low = 0;
    float high = (float)*last;
    for (int edge = 0; edge < 3; edge++) {
        const float *function = triangle->edges[edge];
        float crossing = (triangle->outer - function[1] * y - function[2]) * reciprocals[edge];
        low = function[0] > 0 && crossing - 1 > low ? crossing - 1 : low;
        high = function[0] < 0 && crossing + 1 < high ? crossing + 1 : high;
    }
    *first = low <= high ? (int)low : 0;
    *last = low <= high ? (int)high : -1;
}

KERNEL floats evaluate(const float function[3], floats x, float y) {
    return x * function[0] + (y * function[1] + function[2]);
}

KERNEL bool rasterise(ff_sieve *sieve, const ff_sieve_triangle *triangle) {
    int columns = triangle->right - triangle->left;
    float reciprocals[3] = {0};
    for (int edge = 0; columns >= SPAN_PIXELS && edge < 3; edge++) {
        reciprocals[edge] = 1 / triangle->edges[edge][0];
    }
    floats shows = all(0);
    float *row = sieve->depths.items + (size_t)triangle->top * sieve->stride + triangle->left;
    for (int line = 0; line <= triangle->bottom - triangle->top; line++, row += sieve->stride) {
        float y = (float)line;
        int first = 0;
        int last = columns;
        if (columns >= SPAN_PIXELS) {
            find_span(triangle, reciprocals, y, &first, &last);
        }
        floats x = (floats){0, 1, 2, 3, 4, 5, 6, 7} + (float)first;
        for (int column = first; column <= last; column += LANES, x += LANES) {
            floats inside =
                least(least(evaluate(triangle->edges[0], x, y), evaluate(triangle->edges[1], x, y)),
                      evaluate(triangle->edges[2], x, y));
            floats depth = evaluate(triangle->depth, x, y);
            floats nearest = least(depth + triangle->depth_slack, all(triangle->depth_limit));
            floats stored = _mm256_loadu_ps(row + column);
            shows = _mm256_or_ps(
                shows, both(at_least(inside, all(triangle->outer)), at_least(nearest, stored)));
            floats hides = both(at_least(inside, all(triangle->inner)), at_least(all(1), nearest));
            _mm256_storeu_ps(row + column,
                             most(both(hides, depth - triangle->depth_slack), stored));
        }
    }
    return bits_of(shows) != 0;
}

KERNEL points fetch_corner(const vertices *from, const uint8_t *corners, int count, int corner) {
    points point = {all(0), all(0), all(0)};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        uint8_t vertex = corners[3 * (lane < count ? lane : 0) + corner];
        point.x[lane] = from->x[vertex];
        point.y[lane] = from->y[vertex];
        point.depth[lane] = from->depth[vertex];
    }
    return point;
}

// Eight triangles, as the members of ff_sieve_triangle.
typedef struct {
    floats left, top, right, bottom;
    floats edges[3][3];
    floats depth[3];
    floats reach, depth_slack, depth_limit;
} triangles;

KERNEL void set_up_functions(const points corner[3], floats area, triangles *out) {
    floats sign = both(area, all(-0.0F));
    for (int edge = 0; edge < 3; edge++) {
        const points *from = &corner[edge];
        const points *to = &corner[(edge + 1) % 3];
        floats across = from->y - to->y;
        floats along = to->x - from->x;
        floats scale = _mm256_xor_ps(sign, 1 / (magnitude(across) + magnitude(along) + 1e-30F));
        out->edges[edge][0] = across * scale;
        out->edges[edge][1] = along * scale;
        out->edges[edge][2] = out->edges[edge][0] * (out->left - from->x) +
                              out->edges[edge][1] * (out->top - from->y);
    }
    floats first = (corner[1].depth - corner[0].depth) / area;
    floats second = (corner[2].depth - corner[0].depth) / area;
    out->depth[0] = first * (corner[2].y - corner[0].y) - second * (corner[1].y - corner[0].y);
    out->depth[1] = second * (corner[1].x - corner[0].x) - first * (corner[2].x - corner[0].x);
    out->depth[2] = corner[0].depth + out->depth[0] * (out->left - corner[0].x) +
                    out->depth[1] * (out->top - corner[0].y);
}

// Returns a bit for each small triangle that is worth rasterising, and sets those of large ones.
KERNEL unsigned set_up(const ff_sieve *sieve, const ff_sieve_mesh *seen, const points corner[3],
                       float slack_pixels, triangles *out, unsigned *large) {
    const ff_frustum *frustum = &sieve->projection.frustum;
    floats nearest = most(most(corner[0].depth, corner[1].depth), corner[2].depth);
    floats farthest = least(least(corner[0].depth, corner[1].depth), corner[2].depth);
    floats left = least(least(corner[0].x, corner[1].x), corner[2].x);
    floats top = least(least(corner[0].y, corner[1].y), corner[2].y);
    floats right = most(most(corner[0].x, corner[1].x), corner[2].x);
    floats bottom = most(most(corner[0].y, corner[1].y), corner[2].y);
    floats size = right - left + (bottom - top); // half the perimeter along the axes
    out->reach = FF_SNAP_PIXELS + nearest * slack_pixels + size * FF_PRODUCT_SLACK;
    out->left = _mm256_ceil_ps(most(left - out->reach, all(0)));
    out->top = _mm256_ceil_ps(most(top - out->reach, all(0)));
    out->right = least(right + out->reach, all((float)frustum->width - 1));
    out->bottom = least(bottom + out->reach, all((float)frustum->height - 1));
    floats area = (corner[1].x - corner[0].x) * (corner[2].y - corner[0].y) -
                  (corner[2].x - corner[0].x) * (corner[1].y - corner[0].y);
    floats kept = both(at_least(out->right, out->left), at_least(out->bottom, out->top));
    if (!seen->two_sided) {
        // One that is too thin to cover a pixel for sure may be turned over by rounding.
        kept = both(kept, at_least(seen->mirrored ? area : -area, -2 * out->reach * size));
    }
    *large = bits_of(farthest);
    unsigned small = bits_of(kept) & ~*large;
    if (small) {
        set_up_functions(corner, area, out);
        floats rounding =
            nearest * (FF_DEPTH_SLACK + nearest * (seen->slack / (float)frustum->near));
        out->depth_limit = nearest + rounding;
        out->depth_slack = rounding +
                           out->reach * (magnitude(out->depth[0]) + magnitude(out->depth[1])) +
                           (nearest - farthest) * FF_PRODUCT_SLACK * size * size / magnitude(area);
    }
    return small;
}

KERNEL ff_sieve_triangle take_lane(const triangles *from, int lane, bool occludes) {
    ff_sieve_triangle triangle = {.left = (int32_t)from->left[lane],
                                  .top = (int32_t)from->top[lane],
                                  .right = (int32_t)from->right[lane],
                                  .bottom = (int32_t)from->bottom[lane],
                                  .outer = -from->reach[lane],
                                  .inner = occludes ? from->reach[lane] : INFINITY,
                                  .depth_slack = from->depth_slack[lane],
                                  .depth_limit = from->depth_limit[lane]};
#pragma GCC unroll 3
    for (int term = 0; term < 3; term++) {
        triangle.edges[0][term] = from->edges[0][term][lane];
        triangle.edges[1][term] = from->edges[1][term][lane];
        triangle.edges[2][term] = from->edges[2][term][lane];
        triangle.depth[term] = from->depth[term][lane];
    }
    return triangle;
}

static AVX2 bool rasterise_large(ff_sieve *sieve, const ff_sieve_mesh *seen, size_t index) {
    ff_sieve_triangle triangle;
    return ff_sieve_set_up_large(sieve, seen, index, &triangle) && rasterise(sieve, &triangle);
}

AVX2 uint64_t ff_sieve_cluster(ff_sieve *sieve, const ff_sieve_mesh *seen,
                               const ff_cluster *cluster) {
    float slack_pixels = ff_sieve_slack_pixels(&sieve->projection.frustum, seen->slack);
    if (!box_may_show(sieve, seen, cluster, slack_pixels)) {
        return 0;
    }
    vertices projected;
    project_vertices(sieve, seen, cluster, &projected);
    uint64_t shown = 0;
    for (int first = 0; first < cluster->triangle_count; first += LANES) {
        size_t base = (size_t)cluster->first_triangle + first;
        const uint8_t *corners = seen->mesh->cluster_corners + 3 * base;
        int count = FF_MIN(cluster->triangle_count - first, LANES);
        const points corner[3] = {fetch_corner(&projected, corners, count, 0),
                                  fetch_corner(&projected, corners, count, 1),
                                  fetch_corner(&projected, corners, count, 2)};
        triangles eight;
        unsigned large;
        unsigned small = set_up(sieve, seen, corner, slack_pixels, &eight, &large);
        for (small &= (1U << count) - 1; small; small &= small - 1) {
            int lane = __builtin_ctz(small);
            ff_sieve_triangle triangle = take_lane(&eight, lane, seen->occludes);
            shown |= (uint64_t)rasterise(sieve, &triangle) << (first + lane);
        }
        for (large &= (1U << count) - 1; large; large &= large - 1) {
            int lane = __builtin_ctz(large);
            shown |= (uint64_t)rasterise_large(sieve, seen, base + lane) << (first + lane);
        }
    }
    return shown;
}

#endif
