// Sets up a vector of triangles with edge functions in 32-bit integers, which are exact. The tiny
// ones among them are then drawn together, a pixel of each at a time.
#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/raster/scan.h"

enum { TINY_SIDE = 4, LEAST_TINY = FF_LANES / 4 + 1 };

// As ff_triangle.
typedef struct {
    ints left, top, right, bottom;
    ints edges[3][3];
    ints origin[2];
    floats depth[3];
    floats nearest, farthest;
    ints number;
} triangles;

FF_INLINE void set_up_edges(const ints x[3], const ints y[3], triangles *out) {
    const ints flip = ((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) >> 31;
    FF_UNROLL for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        const ints across = ((y[from] - y[to]) ^ flip) - flip;
        const ints down = ((x[to] - x[from]) ^ flip) - flip;
        const ints owned = (across > 0) | ((across == 0) & (down > 0)); // a left or a top edge
        // A step of a pixel leaves the bits of the subpixels as they are, so they can go.
        out->edges[from][0] = (across * (out->left * FF_SUBPIXELS - x[from]) +
                               down * (out->top * FF_SUBPIXELS - y[from]) + ~owned) >>
                              FF_SUBPIXEL_BITS;
        out->edges[from][1] = across;
        out->edges[from][2] = down;
    }
}

// From the corners as they were before snapping.
FF_INLINE void set_up_depth(const vectors corners[3], triangles *out) {
    const vectors first = difference(corners[1], corners[0]);
    const vectors second = difference(corners[2], corners[0]);
    const vectors normal = cross(first, second);
    const floats scale = -1 / normal.at[2];
    out->depth[1] = normal.at[0] * scale;
    out->depth[2] = normal.at[1] * scale;
    out->depth[0] =
        corners[0].at[2] + (out->depth[1] * (to_floats(out->origin[0]) - corners[0].at[0]) +
                            out->depth[2] * (to_floats(out->origin[1]) - corners[0].at[1]));
    out->nearest = most(most(corners[0].at[2], corners[1].at[2]), corners[2].at[2]);
    out->farthest = least(least(corners[0].at[2], corners[1].at[2]), corners[2].at[2]);
}

FF_INLINE void set_up(const ff_raster *raster, ints taken, triangles *out) {
    vectors corners[3];
    ints snapped[2][3];
    FF_UNROLL for (int at = 0; at < 3; at++) {
        FF_UNROLL for (int axis = 0; axis < 3; axis++) {
            corners[at].at[axis] = load(raster->corners[at][axis] + raster->waiting);
        }
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            snapped[axis][at] = rounded(corners[at].at[axis] * (float)FF_SUBPIXELS) & taken;
        }
    }
    const ints *x = snapped[0];
    const ints *y = snapped[1];
    const ff_area *tile = &raster->tile;
    out->left = highest((lowest(lowest(x[0], x[1]), x[2]) + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS,
                        all_ints(tile->left));
    out->top = highest((lowest(lowest(y[0], y[1]), y[2]) + (FF_SUBPIXELS - 1)) >> FF_SUBPIXEL_BITS,
                       all_ints(tile->top));
    out->right =
        lowest(highest(highest(x[0], x[1]), x[2]) >> FF_SUBPIXEL_BITS, all_ints(tile->right - 1));
    out->bottom =
        lowest(highest(highest(y[0], y[1]), y[2]) >> FF_SUBPIXEL_BITS, all_ints(tile->bottom - 1));
    out->origin[0] = x[0] >> FF_SUBPIXEL_BITS;
    out->origin[1] = y[0] >> FF_SUBPIXEL_BITS;
    out->number = load_ints(raster->numbers + raster->waiting);
    set_up_edges(x, y, out);
    set_up_depth(corners, out);
}

FF_INLINE void draw_tiny(ff_raster *raster, const triangles *from, ints tiny) {
    enum { MOST = (TINY_SIDE * TINY_SIDE + 1) * FF_LANES };
    int32_t places[MOST];
    int32_t numbers[MOST];
    float depths[MOST];
    size_t count = 0;
    for (ints x = from->left, column = tiny; bits_of(column); x += 1, column &= x <= from->right) {
        ints edges[3];
        FF_UNROLL for (int at = 0; at < 3; at++) {
            edges[at] = from->edges[at][0] + (x - from->left) * from->edges[at][1];
        }
        const floats start =
            multiply_add(to_floats(x - from->origin[0]), from->depth[1], from->depth[0]);
        for (ints y = from->top, row = tiny; bits_of(row); y += 1, row &= y <= from->bottom) {
            unsigned kept = bits_of(column & row & ~(edges[0] | edges[1] | edges[2]));
            floats depth = ff_depth_along(start, from->depth[2], to_floats(y - from->origin[1]),
                                          from->farthest, from->nearest);
            store_compact(places + count, kept, x + shifted_left(y, FF_PLACE_BITS));
            store_compact(numbers + count, kept, from->number);
            store_compact_floats(depths + count, kept, depth);
            count += count_of(kept);
            FF_UNROLL for (int at = 0; at < 3; at++) {
                edges[at] += from->edges[at][2];
            }
        }
    }
    ff_put_fragments(raster, &(ff_fragments){count, MOST, places, numbers, depths});
}

FF_INLINE ff_triangle take_lane(const triangles *from, int lane) {
    ff_triangle triangle = {from->left[lane],
                            from->top[lane],
                            from->right[lane],
                            from->bottom[lane],
                            .origin = {from->origin[0][lane], from->origin[1][lane]},
                            .nearest = from->nearest[lane],
                            .farthest = from->farthest[lane],
                            .number = from->number[lane]};
    FF_UNROLL for (int term = 0; term < 3; term++) {
        triangle.edges[0][term] = from->edges[0][term][lane];
        triangle.edges[1][term] = from->edges[1][term][lane];
        triangle.edges[2][term] = from->edges[2][term][lane];
        triangle.depth[term] = from->depth[term][lane];
    }
    return triangle;
}

void ff_draw_waiting(ff_raster *raster, uint32_t count) {
    raster->waiting -= count;
    const ints taken = lane_numbers() < (int32_t)count;
    triangles set;
    set_up(raster, taken, &set);
    const ints tiny =
        taken & (highest(set.right - set.left, set.bottom - set.top) < (int32_t)TINY_SIDE);
    unsigned rest = bits_of(taken);
    if (count_of(bits_of(tiny)) >= LEAST_TINY) {
        draw_tiny(raster, &set, tiny);
        rest &= ~bits_of(tiny);
    }
    for (; rest; rest &= rest - 1) {
        ff_triangle triangle = take_lane(&set, __builtin_ctz(rest));
        ff_scan_triangle(raster, &triangle);
    }
}
