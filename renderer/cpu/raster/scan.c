// Tests and writes pixels: of a triangle, in columns one vector wide; and of a list.
#include "renderer/cpu/raster/scan.h"

#include "renderer/cpu/lanes/compact.h"

typedef enum { TO_DEPTHS, TO_NUMBERS, TO_LIST } destination;

// With fewer rows than this, it is not worth finding those that each column needs.
enum { NARROWED_ROWS = 10 };

// The rows, from the top, in which a triangle may cover something of the column at `x` from its
// left.
FF_INLINE void narrow_rows(const ff_triangle *triangle, const float reciprocals[3], int32_t x,
                           int32_t *first, int32_t *last) {
    float low = 0;
    float high = (float)*last;
    FF_UNROLL for (int at = 0; at < 3; at++) {
        const int32_t *edge = triangle->edges[at];
        int32_t best = edge[0] + edge[1] * (x + (edge[1] > 0 ? FF_LANES - 1 : 0));
        float crossing = (float)best * reciprocals[at];
        low = FF_MAX(low, edge[2] >= 0 ? crossing - 0.01F : 0);
        high = FF_MIN(high, edge[2] < 0 ? crossing + 0.01F : high);
    }
    *first = (int32_t)ceilf(FF_MIN(low, (float)FF_LARGEST_TILE));
    *last = (int32_t)floorf(FF_MAX(high, -1));
}

FF_INLINE void scan(ff_raster *raster, const ff_triangle *triangle, destination to) {
    const floats nearest = all(triangle->nearest);
    const floats farthest = all(triangle->farthest);
    const floats slope = all(triangle->depth[2]);
    const ints number = all_ints(triangle->number);
    const ints down[3] = {all_ints(triangle->edges[0][2]), all_ints(triangle->edges[1][2]),
                          all_ints(triangle->edges[2][2])};
    const ff_surfaces target = raster->target;
    ff_fragments list = to == TO_LIST ? *raster->list : (ff_fragments){0};
    const int32_t rows = triangle->bottom - triangle->top;
    const bool narrowed = rows >= NARROWED_ROWS && triangle->right - triangle->left >= FF_LANES;
    float reciprocals[3] = {0};
    for (int at = 0; narrowed && at < 3; at++) {
        reciprocals[at] = -1 / ((float)triangle->edges[at][2] + 1e-9F);
    }
    for (int32_t x = triangle->left & -FF_LANES; x <= triangle->right; x += FF_LANES) {
        int32_t first = 0;
        int32_t last = rows;
        if (narrowed) {
            narrow_rows(triangle, reciprocals, x - triangle->left, &first, &last);
        }
        if (first > last) {
            continue;
        }
        const ints columns = lane_numbers() + x;
        ints edges[3];
        FF_UNROLL for (int at = 0; at < 3; at++) {
            const int32_t *edge = triangle->edges[at];
            edges[at] = (columns - triangle->left) * edge[1] + (edge[0] + first * edge[2]);
        }
        const floats start = multiply_add(to_floats(columns - triangle->origin[0]),
                                          all(triangle->depth[1]), all(triangle->depth[0]));
        int32_t y = triangle->top + first;
        floats steps = all((float)(y - triangle->origin[1]));
        for (size_t at = (size_t)y * target.stride + x; y <= triangle->top + last;
             y++, at += target.stride, steps += 1) {
            const ints inside = (edges[0] | edges[1] | edges[2]) > -1;
            const floats depth = ff_depth_along(start, slope, steps, farthest, nearest);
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
                store_compact(list.places + list.count, kept, columns + (y << FF_PLACE_BITS));
                store_compact_floats(list.depths + list.count, kept, depth);
                store_ints(list.numbers + list.count, number);
                list.count += count_of(kept);
            }
            FF_UNROLL for (int edge = 0; edge < 3; edge++) {
                edges[edge] += down[edge];
            }
        }
    }
    if (to == TO_LIST) {
        raster->list->count = list.count;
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
