// Gives each lane the value of its run, where neighbouring lanes form runs whose values lie one
// after the other in memory.
#pragma once

#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/lanes/gather.h"

// Each four lanes take their values from a window of four.
typedef struct {
    size_t windows[FF_LANES / 4];
    ints bytes; // of its window, for each byte
} lane_runs;

// Lane 0 is in the run `first`. `ends` has a bit for each lane that is the last of its run.
FF_INLINE lane_runs runs_from(uint32_t first, unsigned ends) {
#define AT(place) (0x03020100 + 0x04040404 * (place))
    static const int32_t BYTES[8][4] = {{AT(0), AT(0), AT(0), AT(0)}, {AT(0), AT(1), AT(1), AT(1)},
                                        {AT(0), AT(0), AT(1), AT(1)}, {AT(0), AT(1), AT(2), AT(2)},
                                        {AT(0), AT(0), AT(0), AT(1)}, {AT(0), AT(1), AT(1), AT(2)},
                                        {AT(0), AT(0), AT(1), AT(2)}, {AT(0), AT(1), AT(2), AT(3)}};
#undef AT
    lane_runs runs;
    quad parts[FF_LANES / 4];
    FF_UNROLL for (int part = 0; part < FF_LANES / 4; part++) {
        runs.windows[part] = first + count_of(ends & ((1U << 4 * part) - 1));
        parts[part] = quad_at(BYTES[ends >> 4 * part & 7], 0);
    }
    runs.bytes = (ints)join_quads(parts);
    return runs;
}

// It may read three values beyond the last run's.
FF_INLINE floats of_runs(const float *values, const lane_runs *runs) {
    quad parts[FF_LANES / 4];
    FF_UNROLL for (int part = 0; part < FF_LANES / 4; part++) {
        parts[part] = quad_at(values + runs->windows[part], 0);
    }
    return (floats)shuffled_bytes((ints)join_quads(parts), runs->bytes);
}
