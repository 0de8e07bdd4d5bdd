// Tests and writes pixels: of a triangle, in columns one vector wide; and of a list.
#include "renderer/cpu/raster/scan.h"

#include "renderer/cpu/lanes/compact.h"

typedef enum { TO_DEPTHS, TO_NUMBERS, TO_LIST } destination;

// With fewer rows than this, it is not worth finding those that each column needs.
enum { NARROWED_ROWS = 10 };

// What all columns of a triangle share.
typedef struct {
    const ff_triangle *triangle;
    ints across[3], down[3]; // each edge's change from a column's first lane; over a row
    floats nearest, farthest, slope;
    ff_surfaces target;
    ff_fragments list;
} scanning;

// A column in each lane: the rows, from the top, in which the triangle may cover something of it,
// and each edge at the first lane of the first of those rows.
typedef struct {
    ints first, last, edges[3];
} narrowed_columns;

// `offsets` are the columns' distances from the triangle's left.
FF_INLINE narrowed_columns narrow_rows(const ff_triangle *triangle, ints offsets) {
    floats low = all(0);
    floats high = all((float)(triangle->bottom - triangle->top));
    narrowed_columns out;
    FF_UNROLL for (int at = 0; at < 3; at++) {
        const int32_t *edge = triangle->edges[at];
        out.edges[at] = offsets * edge[1] + edge[0];
        const floats crossing = to_floats(out.edges[at] + FF_MAX(edge[1], 0) * (FF_LANES - 1)) *
                                (-1 / ((float)edge[2] + 1e-9F));
        const ints ends = all_ints(edge[2] >> 31);
        low = most(low, only(~ends, crossing - 0.01F));
        high = least(high, choose(ends, crossing + 0.01F, high));
    }
    out.last = truncated(floored(most(high, all(-1))));
    out.first = -truncated(floored(-least(low, all(FF_LARGEST_TILE))));
    const ints rows = lowest(out.first, highest(out.last, all_ints(0)));
    FF_UNROLL for (int at = 0; at < 3; at++) {
        out.edges[at] += rows * triangle->edges[at][2];
    }
    return out;
}

// From row `y` to row `last` of the picture. `starts` are the edges at (x, y).
FF_INLINE void scan_column(scanning *self, destination to, int32_t x, int32_t y, int32_t last,
                           const int32_t starts[3]) {
    const ff_triangle *triangle = self->triangle;
    const ff_surfaces target = self->target;
    ff_fragments *list = &self->list;
    const ints number = all_ints(triangle->number);
    const ints columns = lane_numbers() + x;
    ints edges[3];
    FF_UNROLL for (int at = 0; at < 3; at++) {
        edges[at] = self->across[at] + starts[at];
    }
    const floats start = multiply_add(to_floats(columns - triangle->origin[0]),
                                      all(triangle->depth[1]), all(triangle->depth[0]));
    floats steps = to_floats(all_ints(y - triangle->origin[1]));
    size_t at = (size_t)y * target.stride + x;
    do {
        const ints inside = (edges[0] | edges[1] | edges[2]) > -1;
        const floats depth =
            ff_depth_along(start, self->slope, steps, self->farthest, self->nearest);
        const floats stored = load(target.depths + at);
        if (to == TO_DEPTHS) {
            store(target.depths + at, choose(inside, most(depth, stored), stored));
        } else if (to == TO_NUMBERS) {
            const ints numbers = load_ints(target.numbers + at);
            const ints shows =
                inside & ((depth > stored) | ((depth == stored) & (number < numbers)));
            store(target.depths + at, choose(shows, depth, stored));
            store_ints(target.numbers + at, choose_ints(shows, number, numbers));
        } else {
            unsigned kept = bits_of(inside & (depth >= stored));
            store_compact(list->places + list->count, kept, columns + (y << FF_PLACE_BITS));
            store_compact_floats(list->depths + list->count, kept, depth);
            store_ints(list->numbers + list->count, number);
            list->count += count_of(kept);
        }
        FF_UNROLL for (int edge = 0; edge < 3; edge++) {
            edges[edge] += self->down[edge];
        }
        at += target.stride;
        steps += 1;
    } while (y++ < last);
}

FF_INLINE void scan_whole_box(scanning *self, destination to) {
    const ff_triangle *triangle = self->triangle;
    for (int32_t x = triangle->left & -FF_LANES; x <= triangle->right; x += FF_LANES) {
        int32_t starts[3];
        FF_UNROLL for (int at = 0; at < 3; at++) {
            starts[at] = triangle->edges[at][0] + (x - triangle->left) * triangle->edges[at][1];
        }
        scan_column(self, to, x, triangle->top, triangle->bottom, starts);
    }
}

FF_INLINE void scan_narrowed(scanning *self, destination to) {
    const ff_triangle *triangle = self->triangle;
    const int32_t last_x = triangle->right & -FF_LANES;
    for (int32_t x = triangle->left & -FF_LANES; x <= last_x; x += FF_LANES * FF_LANES) {
        const ints xs = lane_numbers() * FF_LANES + x;
        const narrowed_columns own =
            narrow_rows(triangle, lowest(xs, all_ints(last_x)) - triangle->left);
        for (unsigned rest = bits_of((xs <= last_x) & (own.first <= own.last)); rest;
             rest &= rest - 1) {
            const int lane = __builtin_ctz(rest);
            scan_column(self, to, x + lane * FF_LANES, triangle->top + own.first[lane],
                        triangle->top + own.last[lane],
                        (int32_t[3]){own.edges[0][lane], own.edges[1][lane], own.edges[2][lane]});
        }
    }
}

FF_INLINE void scan(ff_raster *raster, const ff_triangle *triangle, destination to) {
    scanning self = {triangle,
                     .nearest = all(triangle->nearest),
                     .farthest = all(triangle->farthest),
                     .slope = all(triangle->depth[2]),
                     .target = raster->target,
                     .list = to == TO_LIST ? *raster->list : (ff_fragments){0}};
    FF_UNROLL for (int at = 0; at < 3; at++) {
        self.across[at] = lane_numbers() * triangle->edges[at][1];
        self.down[at] = all_ints(triangle->edges[at][2]);
    }
    if (triangle->bottom - triangle->top >= NARROWED_ROWS &&
        triangle->right - triangle->left >= FF_LANES) {
        scan_narrowed(&self, to);
    } else {
        scan_whole_box(&self, to);
    }
    if (to == TO_LIST) {
        raster->list->count = self.list.count;
    }
}

void ff_scan_triangle(ff_raster *raster, const ff_triangle *triangle) {
    if (!raster->list) {
        if (raster->target.numbers) {
            scan(raster, triangle, TO_NUMBERS);
        } else {
            scan(raster, triangle, TO_DEPTHS);
        }
        return;
    }
    size_t pixels = (size_t)(triangle->right - triangle->left + 2 * FF_LANES) *
                    (size_t)(triangle->bottom - triangle->top + 1);
    raster->failed |= !ff_fragments_reserve(raster->list, pixels);
    if (!raster->failed) {
        scan(raster, triangle, TO_LIST);
    }
}

void ff_put_fragments(ff_raster *raster, const ff_fragments *fragments) {
    ff_fragments *list = raster->list;
    if (!list) {
        ff_raster_write(&raster->target, fragments);
        return;
    }
    raster->failed |= !ff_fragments_reserve(list, fragments->count);
    for (size_t at = 0; !raster->failed && at < fragments->count; at++) {
        list->places[list->count] = fragments->places[at];
        list->numbers[list->count] = fragments->numbers[at];
        list->depths[list->count] = fragments->depths[at];
        list->count +=
            fragments->depths[at] >=
            raster->target.depths[ff_index_of_place(&raster->target, fragments->places[at])];
    }
}
