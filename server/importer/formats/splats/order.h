// Puts splats in the order that makes the boxes of their tree small.
#pragma once

#include "protocol/pack/splats.h"

// Something for each splat.
typedef struct {
    void *items;
    size_t item_size; // at most that of a splat's harmonics
} ff_splat_array;

// Reorders the arrays, in which `positions` and `shapes` may be. False if there is no memory.
bool ff_order_splats(const float *positions, const ff_splat *shapes, size_t count,
                     const ff_splat_array *arrays, size_t array_count);
