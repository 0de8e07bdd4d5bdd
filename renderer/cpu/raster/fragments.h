// A list of pixels that surfaces cover.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

// A place is x, y and, for a fragment that stands for several of its pixel's samples, a bit for
// each.
enum {
    FF_PLACE_BITS = 14,
    FF_PLACE_MASK = (1 << FF_PLACE_BITS) - 1,
    FF_SAMPLES_SHIFT = 2 * FF_PLACE_BITS
};

// Starts as {0}. Two vectors beyond the capacity may be read and written.
typedef struct {
    size_t count, capacity;
    int32_t *places;
    int32_t *numbers; // as in ff_piece_of_item; 0 leaves a gap
    float *depths;    // as they are stored
} ff_fragments;

bool ff_fragments_grow(ff_fragments *list, size_t wanted);

// Makes room for so many more. False if there is no memory.
static inline bool ff_fragments_reserve(ff_fragments *list, size_t more) {
    return (list->places && list->count + more <= list->capacity) ||
           ff_fragments_grow(list, list->count + more);
}

void ff_fragments_free(ff_fragments *list);

// Drops those for which `kept` is 0. It too may be read a vector beyond them.
void ff_fragments_keep(ff_fragments *list, const float *kept);
