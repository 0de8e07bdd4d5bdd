#include "renderer/cpu/raster/fragments.h"

#include <stdlib.h>

#include "renderer/cpu/lanes/compact.h"

enum { SPARE = 2 * FF_LANES, LEAST_CAPACITY = 1024, MOST_FRAGMENTS = 1 << 30 };

bool ff_fragments_grow(ff_fragments *list, size_t wanted) {
    size_t capacity = LEAST_CAPACITY;
    while (capacity < wanted) {
        capacity *= 2;
    }
    size_t room = capacity + SPARE;
    int32_t *memory = capacity <= MOST_FRAGMENTS ? calloc(3 * room, sizeof *memory) : NULL;
    if (!memory) {
        return false;
    }
    ff_fragments grown = {list->count, capacity, memory, memory + room,
                          (float *)(memory + 2 * room)};
    if (list->count) {
        memcpy(grown.places, list->places, list->count * sizeof *list->places);
        memcpy(grown.numbers, list->numbers, list->count * sizeof *list->numbers);
        memcpy(grown.depths, list->depths, list->count * sizeof *list->depths);
    }
    ff_fragments_free(list);
    *list = grown;
    return true;
}

void ff_fragments_free(ff_fragments *list) {
    free(list->places);
    *list = (ff_fragments){0};
}

void ff_fragments_keep(ff_fragments *list, const float *kept) {
    size_t count = 0;
    for (size_t at = 0; at < list->count; at += FF_LANES) {
        unsigned bits =
            bits_of((load(kept + at) != 0) & (lane_numbers() < (int32_t)(list->count - at)));
        store_compact(list->places + count, bits, load_ints(list->places + at));
        store_compact(list->numbers + count, bits, load_ints(list->numbers + at));
        store_compact_floats(list->depths + count, bits, load(list->depths + at));
        count += count_of(bits);
    }
    list->count = count;
}
