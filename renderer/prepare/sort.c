#include "renderer/prepare/sort.h"

#include <string.h>

enum { FEW = 48, DIGIT_BITS = 8, BINS = 1 << DIGIT_BITS };

static void sort_few(ff_keyed *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        ff_keyed item = items[next];
        size_t at = next;
        for (; at > 0 && items[at - 1].key > item.key; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static void sort_by_digit(const ff_keyed *from, ff_keyed *to, size_t count, int shift) {
    uint32_t starts[BINS + 1] = {0};
    for (size_t at = 0; at < count; at++) {
        starts[(from[at].key >> shift) % BINS + 1]++;
    }
    for (int bin = 1; bin < BINS; bin++) {
        starts[bin] += starts[bin - 1];
    }
    for (size_t at = 0; at < count; at++) {
        to[starts[(from[at].key >> shift) % BINS]++] = from[at];
    }
}

bool ff_sort_keyed(ff_keyed_list *list) {
    size_t count = list->count;
    if (count <= FEW) {
        sort_few(list->items, count);
        return true;
    }
    if (!ff_array_reserve(list, 2 * count)) {
        return false;
    }
    ff_keyed *sorted = list->items;
    ff_keyed *spare = sorted + count;
    uint32_t varying = 0;
    for (size_t at = 1; at < count; at++) {
        varying |= sorted[at].key ^ sorted[0].key;
    }
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((varying >> shift) % BINS) {
            sort_by_digit(sorted, spare, count, shift);
            ff_keyed *unsorted = sorted;
            sorted = spare;
            spare = unsorted;
        }
    }
    if (sorted != list->items) {
        memcpy(list->items, sorted, count * sizeof *sorted);
    }
    return true;
}
