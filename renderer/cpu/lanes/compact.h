// Stores some of a vector's lanes one after another.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

// For each set of eight bits, the numbers of those that are set, a byte each.
extern const uint64_t ff_set_lanes[256];

// `kept` is as from bits_of. Up to FF_LANES values are written, whatever it keeps.
FF_INLINE void store_compact(void *to, unsigned kept, ints values) {
#if FF_LANES == 16
    store_ints(to, (ints)_mm512_maskz_compress_epi32((__mmask16)kept, (x86_ints)values));
#elif FF_LANES == 8
    x86_ints order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&ff_set_lanes[kept]));
    store_ints(to, (ints)_mm256_permutevar8x32_epi32((x86_ints)values, order));
#else
    uint64_t order = ff_set_lanes[kept];
    const ints compact = {values[order & 3], values[order >> 8 & 3], values[order >> 16 & 3],
                          values[3]};
    store_ints(to, compact);
#endif
}

FF_INLINE void store_compact_floats(float *to, unsigned kept, floats values) {
    ints compact;
    store_compact(&compact, kept, (ints)values);
    store(to, (floats)compact);
}

FF_INLINE uint32_t count_of(unsigned bits) {
#if FF_LANES == 4
    return 0x4332322132212110ULL >> 4 * bits & 0xF; // SSE4.1 has no instruction for it
#else
    return (uint32_t)__builtin_popcount(bits);
#endif
}
