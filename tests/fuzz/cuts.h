// For readers of byte streams, which must not care where their input is cut.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "protocol/base/buffer.h"

// Feeds a reader `step` bytes at a time, and returns an account of its events.
typedef ff_buffer ff_piecewise_reader(const uint8_t *data, size_t size, size_t step);

static inline void ff_require_same_events(ff_piecewise_reader *read, const uint8_t *data,
                                          size_t size) {
    enum { LONGEST_STEP = 7 };
    ff_buffer whole = read(data, size, size);
    ff_buffer cut = read(data, size, 1 + size % LONGEST_STEP);
    if (whole.size != cut.size || (cut.size && memcmp(whole.data, cut.data, cut.size) != 0)) {
        abort();
    }
    ff_buffer_free(&whole);
    ff_buffer_free(&cut);
}
