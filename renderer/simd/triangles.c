// Sets up eight triangles at a time, and scans the boxes of the small ones with edge functions in
// 32-bit integers, which are exact.
#include "renderer/simd/triangles.h"

#ifdef FF_LANES

enum { SMALL_SIDE = 48 * FF_SUBPIXELS };

// Each function is value = x * [0] + y * [1] + [2], with the pixel counted from (left, top).
typedef struct {
    ints left, top, right, bottom; // inclusive, and within the picture
    ints edges[3][3];              // not negative inside
    floats depth[3], nearest, farthest;
} triangles;

KERNEL ints lowest(ints a, ints b) {
    return (ints)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

KERNEL ints highest(ints a, ints b) {
    return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

KERNEL ints signed_as(ints value, ints sign) {
    return (ints)_mm256_sign_epi32((__m256i)value, (__m256i)sign);
}

KERNEL void set_up_edges(const ints x[3], const ints y[3], ints area, triangles *out) {
#pragma GCC unroll 3
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        ints across = signed_as(y[from] - y[to], area);
        ints down = signed_as(x[to] - x[from], area);
        ints owned = (across > 0) | ((across == 0) & (down > 0)); // a left or a top edge
        out->edges[from][0] = across * FF_SUBPIXELS;
        out->edges[from][1] = down * FF_SUBPIXELS;
        out->edges[from][2] = across * (out->left * FF_SUBPIXELS - x[from]) +
                              down * (out->top * FF_SUBPIXELS - y[from]) + ~owned;
    }
}

// From the corners as they were before snapping.
KERNEL void set_up_depth(const points corner[3], triangles *out) {
    floats x[2] = {corner[1].x - corner[0].x, corner[2].x - corner[0].x};
    floats y[2] = {corner[1].y - corner[0].y, corner[2].y - corner[0].y};
    floats scale = 1 / (x[0] * y[1] - x[1] * y[0]);
    floats first = (corner[1].depth - corner[0].depth) * scale;
    floats second = (corner[2].depth - corner[0].depth) * scale;
    out->depth[0] = first * y[1] - second * y[0];
    out->depth[1] = second * x[0] - first * x[1];
    out->depth[2] = corner[0].depth + (out->depth[0] * (to_floats(out->left) - corner[0].x) +
                                       out->depth[1] * (to_floats(out->top) - corner[0].y));
    out->nearest = most(most(corner[0].depth, corner[1].depth), corner[2].depth);
}

// Returns a bit for each small triangle that may cover a pixel, and sets those of large ones.
KERNEL unsigned set_up(const ff_pen *pen, const points corner[3], triangles *out, unsigned *large) {
    const ff_frustum *frustum = &pen->map->projection.frustum;
    out->farthest = least(least(corner[0].depth, corner[1].depth), corner[2].depth);
    ints clipped = (ints)out->farthest >> 31;
    ints x[3];
    ints y[3];
#pragma GCC unroll 3
    for (int at = 0; at < 3; at++) {
        x[at] = to_ints(corner[at].x * FF_SUBPIXELS) & ~clipped;
        y[at] = to_ints(corner[at].y * FF_SUBPIXELS) & ~clipped;
    }
    ints left = lowest(lowest(x[0], x[1]), x[2]);
    ints top = lowest(lowest(y[0], y[1]), y[2]);
    ints right = highest(highest(x[0], x[1]), x[2]);
    ints bottom = highest(highest(y[0], y[1]), y[2]);
    const ints none = {0};
    out->left = highest((left + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS, none);
    out->top = highest((top + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS, none);
    out->right = lowest(right >> FF_SUBPIXEL_BITS, none + ((int32_t)frustum->width - 1));
    out->bottom = lowest(bottom >> FF_SUBPIXEL_BITS, none + ((int32_t)frustum->height - 1));
    ints kept = (out->left <= out->right) & (out->top <= out->bottom);
    ints wide = highest(right - left, bottom - top) > SMALL_SIDE;
    *large = bits_of((floats)(clipped | (wide & kept)));

    kept &= ~wide;
    x[1] = x[0] + ((x[1] - x[0]) & kept); // the others' products could overflow
    x[2] = x[0] + ((x[2] - x[0]) & kept);
    ints area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    ints faces = pen->seen->two_sided ? area != 0 : pen->seen->mirrored ? area > 0 : area < 0;
    unsigned small = bits_of((floats)faces);
    if (small) {
        set_up_edges(x, y, area, out);
        set_up_depth(corner, out);
    }
    return small;
}

KERNEL void scan(ff_pen *pen, const triangles *from, int lane, bool numbered, bool cut) {
    const ints columns = {0, 1, 2, 3, 4, 5, 6, 7};
    const floats nearest = all(from->nearest[lane]);
    const floats farthest = all(from->farthest[lane]);
    const int32_t left = from->left[lane];
    const int32_t top = from->top[lane];
    if (cut) {
        pen->left = left;
        pen->top = top;
    }
    for (int32_t x = left; x <= from->right[lane]; x += FF_LANES) {
        ints across = columns + (x - left);
        ints edges[3];
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++) {
            edges[edge] = across * from->edges[edge][0][lane] + from->edges[edge][2][lane];
        }
        floats first = to_floats(across) * from->depth[0][lane] + from->depth[2][lane];
        floats down = all(0);
        for (int32_t y = top; y <= from->bottom[lane]; y++, down += 1) {
            floats depth = least(most(down * from->depth[1][lane] + first, farthest), nearest);
            paint(pen, numbered, cut, x, y, (floats) ~(edges[0] | edges[1] | edges[2]), depth);
#pragma GCC unroll 3
            for (int edge = 0; edge < 3; edge++) {
                edges[edge] += from->edges[edge][1][lane];
            }
        }
    }
}

KERNEL void take_up(ff_pen *pen, const ff_ranked_cluster *piece, int index) {
    pen->triangle = (size_t)piece->cluster->first_triangle + (size_t)index;
    pen->number = (int32_t)piece->first_number + index + 1;
    pen->faceted = false;
}

KERNEL void draw(ff_pen *pen, const ff_ranked_cluster *piece, bool numbered, bool cut) {
    const ff_cluster *cluster = piece->cluster;
    vertices projected;
    project_vertices(pen->map, pen->seen, cluster, &projected);
    for (int first = 0; first < cluster->triangle_count; first += FF_LANES) {
        const uint8_t *corners =
            pen->seen->mesh->cluster_corners + 3 * ((size_t)cluster->first_triangle + first);
        int count = FF_MIN(cluster->triangle_count - first, FF_LANES);
        const points corner[3] = {fetch_corner(&projected, corners, count, 0),
                                  fetch_corner(&projected, corners, count, 1),
                                  fetch_corner(&projected, corners, count, 2)};
        triangles eight;
        unsigned large;
        unsigned small = set_up(pen, corner, &eight, &large);
        for (small &= (1U << count) - 1; small; small &= small - 1) {
            take_up(pen, piece, first + __builtin_ctz(small));
            scan(pen, &eight, __builtin_ctz(small), numbered, cut);
        }
        for (large &= (1U << count) - 1; large; large &= large - 1) {
            take_up(pen, piece, first + __builtin_ctz(large));
            ff_draw_large_triangle(pen);
        }
    }
}

AVX2 uint32_t ff_draw_triangles(ff_raster *raster, const ff_raster_query *query,
                                const ff_ranked_cluster *piece) {
    float slack_pixels = ff_slack_pixels(&query->projection->frustum, piece->seen->slack);
    if (!box_may_show(&raster->map, piece->seen, piece->cluster, slack_pixels)) {
        return 0;
    }
    ff_pen pen;
    pen.map = &raster->map;
    pen.numbers = query->numbered ? raster->numbers.items : NULL;
    pen.seen = piece->seen;
    pen.instance = &raster->list.instances.items[piece->instance];
    pen.cut_out = NULL;
    const ff_batch_key *key = &query->plan->batches.items[piece->batch].key;
    ff_core_material material;
    if (key->bucket == FF_BUCKET_CUT) {
        ff_core_material_prepare(&query->plan->materials.items[key->material], query->sharpen,
                                 &material);
        pen.cut_out = &material;
    }
    FF_WITH_PEN(draw, &pen, piece);
    return piece->cluster->triangle_count;
}

#endif
