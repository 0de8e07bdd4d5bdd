// Counts the bytes that all the scenes of one lineage hold together, each shared byte once. It
// lasts until the last of them is freed. Any thread.
#pragma once

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    atomic_size_t bytes;
} ff_meter;

static inline size_t ff_meter_read(const ff_meter *meter) {
    return atomic_load_explicit(&meter->bytes, memory_order_relaxed);
}

// These two accept NULL, for memory that nobody counts.
static inline void ff_meter_add(ff_meter *meter, size_t bytes) {
    if (meter) {
        atomic_fetch_add_explicit(&meter->bytes, bytes, memory_order_relaxed);
    }
}

static inline void ff_meter_subtract(ff_meter *meter, size_t bytes) {
    if (meter && atomic_fetch_sub_explicit(&meter->bytes, bytes, memory_order_acq_rel) == bytes) {
        free(meter);
    }
}
