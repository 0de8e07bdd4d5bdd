#include "renderer/cull/sieve.h"

#include "renderer/cull/projected.h"
#include "renderer/cull/sieve_triangle.h"

enum { LANES = 8 };
static const float RELAXED_SHARE = 0.98F;

void ff_sieve_relax(ff_depth_map *map) {
    const float nothing = map->projection.nothing;
    for (size_t at = 0; at < map->depths.count; at += LANES) {
        float *depths = map->depths.items + at;
        for (int lane = 0; lane < LANES; lane++) {
            depths[lane] = FF_MAX(depths[lane] * RELAXED_SHARE, nothing);
        }
    }
}

#ifndef FF_LANES

uint64_t ff_sieve_cluster(ff_depth_map *map, const ff_seen_mesh *seen, const ff_cluster *cluster) {
    (void)map;
    (void)seen;
    return UINT64_MAX >> (64 - cluster->triangle_count);
}

#else

enum { SPAN_PIXELS = 24 }; // wider triangles find each row's span instead of scanning their box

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

KERNEL bool rasterise(ff_depth_map *map, const ff_sieve_triangle *triangle) {
    int columns = triangle->right - triangle->left;
    float reciprocals[3] = {0};
    for (int edge = 0; columns >= SPAN_PIXELS && edge < 3; edge++) {
        reciprocals[edge] = 1 / triangle->edges[edge][0];
    }
    floats shows = all(0);
    float *row = map->depths.items + (size_t)triangle->top * map->stride + triangle->left;
    for (int line = 0; line <= triangle->bottom - triangle->top; line++, row += map->stride) {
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
KERNEL unsigned set_up(const ff_depth_map *map, const ff_seen_mesh *seen, const points corner[3],
                       float slack_pixels, triangles *out, unsigned *large) {
    const ff_frustum *frustum = &map->projection.frustum;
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

static AVX2 bool rasterise_large(ff_depth_map *map, const ff_seen_mesh *seen, size_t index) {
    ff_sieve_triangle triangle;
    return ff_sieve_set_up_large(map, seen, index, &triangle) && rasterise(map, &triangle);
}

AVX2 uint64_t ff_sieve_cluster(ff_depth_map *map, const ff_seen_mesh *seen,
                               const ff_cluster *cluster) {
    float slack_pixels = ff_slack_pixels(&map->projection.frustum, seen->slack);
    if (!box_may_show(map, seen, cluster, slack_pixels)) {
        return 0;
    }
    vertices projected;
    project_vertices(map, seen, cluster, &projected);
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
        unsigned small = set_up(map, seen, corner, slack_pixels, &eight, &large);
        for (small &= (1U << count) - 1; small; small &= small - 1) {
            int lane = __builtin_ctz(small);
            ff_sieve_triangle triangle = take_lane(&eight, lane, seen->occludes);
            shown |= (uint64_t)rasterise(map, &triangle) << (first + lane);
        }
        for (large &= (1U << count) - 1; large; large &= large - 1) {
            int lane = __builtin_ctz(large);
            shown |= (uint64_t)rasterise_large(map, seen, base + lane) << (first + lane);
        }
    }
    return shown;
}

#endif
