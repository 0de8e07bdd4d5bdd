// Eight vectors or colours at once.
#pragma once

#include "renderer/cull/lanes.h"

#ifdef FF_LANES

typedef struct {
    floats at[3];
} vectors;

KERNEL vectors all_of(const float values[3]) {
    return (vectors){{all(values[0]), all(values[1]), all(values[2])}};
}

KERNEL vectors grey(floats value) {
    return (vectors){{value, value, value}};
}

KERNEL vectors product(vectors a, vectors b) {
    return (vectors){{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]}};
}

KERNEL floats dot(vectors a, vectors b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

KERNEL vectors scaled(vectors v, floats factor) {
    return (vectors){{v.at[0] * factor, v.at[1] * factor, v.at[2] * factor}};
}

KERNEL vectors sum(vectors a, vectors b) {
    return (vectors){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

KERNEL vectors unit(vectors v) {
    return scaled(v, 1 / _mm256_sqrt_ps(most(dot(v, v), all(1e-37F))));
}

KERNEL vectors turned(const float columns[3][4], vectors v) {
    return sum(sum(scaled(all_of(columns[0]), v.at[0]), scaled(all_of(columns[1]), v.at[1])),
               scaled(all_of(columns[2]), v.at[2]));
}

KERNEL vectors mixed(vectors a, vectors b, floats share) {
    return sum(a, scaled(sum(b, scaled(a, all(-1))), share));
}

KERNEL ints shifted(ints value, int bits) {
    return (ints)_mm256_slli_epi32((__m256i)value, bits);
}

// Turns four rows of two halves into four columns of two halves.
KERNEL void transpose_halves(floats rows[4]) {
    floats low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
    floats high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    rows[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    rows[1] = _mm256_shuffle_ps(low[0], low[1], 0xEE);
    rows[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    rows[3] = _mm256_shuffle_ps(high[0], high[1], 0xEE);
}

KERNEL void transpose(floats rows[FF_LANES]) {
    floats columns[FF_LANES];
#pragma GCC unroll 4
    for (int at = 0; at < 4; at++) {
        columns[at] = _mm256_permute2f128_ps(rows[at], rows[at + 4], 0x20);
        columns[at + 4] = _mm256_permute2f128_ps(rows[at], rows[at + 4], 0x31);
    }
    transpose_halves(columns);
    transpose_halves(columns + 4);
#pragma GCC unroll 8
    for (int at = 0; at < FF_LANES; at++) {
        rows[at] = columns[at];
    }
}

#endif
