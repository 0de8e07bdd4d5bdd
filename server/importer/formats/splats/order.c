// A k-d tree whose halves hold a power of two. Size is its fourth axis, so that the few large
// splats of a scan do not widen the boxes of the many small ones.
#include "server/importer/formats/splats/order.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/base/parallel.h"

enum { AXES = 4, SHARED_SPLATS = 1 << 16 };

typedef struct {
    float place[AXES];
    uint32_t index;
} entry;

typedef struct {
    entry *items;
    size_t count;
} span;

static int widest_axis(span part) {
    entry low = part.items[0];
    entry high = low;
    for (size_t at = 1; at < part.count; at++) {
        for (int axis = 0; axis < AXES; axis++) {
            low.place[axis] = FF_MIN(low.place[axis], part.items[at].place[axis]);
            high.place[axis] = FF_MAX(high.place[axis], part.items[at].place[axis]);
        }
    }
    int widest = 0;
    for (int axis = 1; axis < AXES; axis++) {
        if (high.place[axis] - low.place[axis] > high.place[widest] - low.place[widest]) {
            widest = axis;
        }
    }
    return widest;
}

// Hoare's selection: afterwards none before `rank` is greater than any from there on.
static void divide_at(span part, ptrdiff_t rank, int axis) {
    entry *items = part.items;
    uint64_t chance = part.count;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)part.count - 1; first < last;) {
        chance = chance * 6364136223846793005U + 1442695040888963407U;
        const ptrdiff_t chosen = first + (ptrdiff_t)((chance >> 32) % (uint64_t)(last - first + 1));
        const float pivot = items[chosen].place[axis];
        ptrdiff_t low = first;
        ptrdiff_t high = last;
        while (low <= high) {
            while (items[low].place[axis] < pivot) {
                low++;
            }
            while (items[high].place[axis] > pivot) {
                high--;
            }
            if (low <= high) {
                const entry moved = items[low];
                items[low++] = items[high];
                items[high--] = moved;
            }
        }
        first = high < rank ? low : first;
        last = rank < low ? high : last;
    }
}

static void divide(void *spans, size_t index) {
    const span part = ((const span *)spans)[index];
    if (part.count <= FF_SPLAT_BRANCHES) {
        return;
    }
    size_t half = FF_SPLAT_BRANCHES;
    while (2 * half < part.count) {
        half *= 2;
    }
    divide_at(part, (ptrdiff_t)half, widest_axis(part));
    span halves[2] = {{part.items, half}, {part.items + half, part.count - half}};
    if (part.count > SHARED_SPLATS) {
        ff_parallel_for(2, divide, halves);
    } else {
        divide(halves, 0);
        divide(halves, 1);
    }
}

// In place, a cycle of the order at a time.
static void reorder(const uint32_t *order, size_t count, ff_splat_array array, bool *placed) {
    char *items = array.items;
    const size_t size = array.item_size;
    memset(placed, 0, count);
    for (size_t start = 0; start < count; start++) {
        if (placed[start]) {
            continue;
        }
        uint16_t first[FF_MOST_HARMONIC_GROUPS * FF_HALVES_A_GROUP];
        memcpy(first, items + start * size, size);
        size_t at = start;
        for (; order[at] != start; at = order[at]) {
            memcpy(items + at * size, items + order[at] * size, size);
            placed[at] = true;
        }
        memcpy(items + at * size, first, size);
        placed[at] = true;
    }
}

static bool find_order(const float *positions, const ff_splat *shapes, size_t count,
                       uint32_t *order) {
    span all = {calloc(count, sizeof(entry)), count};
    if (!all.items) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        const float *centre = positions + 3 * at;
        const float *size = shapes[at].size;
        const float reach = (float)FF_SPLAT_REACH * FF_MAX(size[0], FF_MAX(size[1], size[2]));
        all.items[at] = (entry){{centre[0], centre[1], centre[2], reach}, (uint32_t)at};
    }
    divide(&all, 0);
    for (size_t at = 0; at < count; at++) {
        order[at] = all.items[at].index;
    }
    free(all.items);
    return true;
}

bool ff_order_splats(const float *positions, const ff_splat *shapes, size_t count,
                     const ff_splat_array *arrays, size_t array_count) {
    uint32_t *order = calloc(count, sizeof *order);
    bool *placed = calloc(count, sizeof *placed);
    const bool found = order && placed && find_order(positions, shapes, count, order);
    for (size_t at = 0; found && at < array_count; at++) {
        reorder(order, count, arrays[at], placed);
    }
    free(order);
    free(placed);
    return found;
}
