// Loads from another address for each lane. Reading two or four neighbours from each and turning
// them into vectors is several times faster than a gather for each.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

typedef struct {
    const void *at[FF_LANES];
} addresses;

// From `base`, in steps of `size` bytes.
FF_INLINE addresses addresses_of(const void *base, const int32_t steps[FF_LANES], int64_t size) {
    addresses result;
    FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
        result.at[lane] = (const char *)base + steps[lane] * size;
    }
    return result;
}

// A vector's lanes in memory, from where scalar code reads them faster than from a register.
typedef struct {
    int32_t at[FF_LANES];
} lane_array;

FF_INLINE void spill(lane_array *to, ints value) {
    store_ints(to->at, value);
    __asm__("" : "+m"(*to));
}

FF_INLINE ints gather_ints(const void *base, ints indices) {
#if FF_LANES == 16
    return (ints)_mm512_i32gather_epi32((x86_ints)indices, base, 4);
#elif FF_LANES == 8
    return (ints)_mm256_i32gather_epi32((const int *)base, (x86_ints)indices, 4);
#else
    int32_t values[FF_LANES];
    FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
        memcpy(&values[lane], (const int32_t *)base + indices[lane], sizeof *values);
    }
    const ints result = {values[0], values[1], values[2], values[3]};
    return result;
#endif
}

FF_INLINE floats gather(const float *base, ints indices) {
    return (floats)gather_ints(base, indices);
}

// The same from a table of sixteen 32-bit values.
FF_INLINE ints look_up(const void *values, ints indices) {
    const int32_t *table = (const int32_t *)values;
#if FF_LANES == 16
    return (ints)_mm512_permutexvar_epi32((x86_ints)indices, (x86_ints)load_ints(table));
#elif FF_LANES == 8
    return choose_ints(
        indices > 7,
        (ints)_mm256_permutevar8x32_epi32((x86_ints)load_ints(table + 8), (x86_ints)indices),
        (ints)_mm256_permutevar8x32_epi32((x86_ints)load_ints(table), (x86_ints)indices));
#else
    return gather_ints(table, indices);
#endif
}

// These work within each four lanes.
#ifdef __x86_64__
#define ZIP_LOW(a, b) X86(unpacklo_ps)(a, b)
#define ZIP_HIGH(a, b) X86(unpackhi_ps)(a, b)
#define LOW_PAIRS(a, b) X86(shuffle_ps)(a, b, 0x44)
#define HIGH_PAIRS(a, b) X86(shuffle_ps)(a, b, 0xEE)
#define EVEN_LANES(a, b) X86(shuffle_ps)(a, b, 0x88)
#define ODD_LANES(a, b) X86(shuffle_ps)(a, b, 0xDD)
#else
#define ZIP_LOW(a, b) vzip1q_f32(a, b)
#define ZIP_HIGH(a, b) vzip2q_f32(a, b)
#define LOW_PAIRS(a, b) vcombine_f32(vget_low_f32(a), vget_low_f32(b))
#define HIGH_PAIRS(a, b) vcombine_f32(vget_high_f32(a), vget_high_f32(b))
#define EVEN_LANES(a, b) vuzp1q_f32(a, b)
#define ODD_LANES(a, b) vuzp2q_f32(a, b)
#endif

typedef float quad __attribute__((vector_size(16)));
typedef uint64_t two_pairs __attribute__((vector_size(16)));

FF_INLINE quad quad_at(const void *address, int64_t offset) {
    quad value;
    memcpy(&value, (const char *)address + offset, sizeof value);
    return value;
}

FF_INLINE uint64_t pair_at(const void *address, int64_t offset) {
    uint64_t value;
    memcpy(&value, (const char *)address + offset, sizeof value);
    return value;
}

FF_INLINE floats join_quads(const quad parts[FF_LANES / 4]) {
#if FF_LANES == 16
    return _mm512_insertf32x8(_mm512_zextps256_ps512(_mm256_set_m128(parts[1], parts[0])),
                              _mm256_set_m128(parts[3], parts[2]), 1);
#elif FF_LANES == 8
    return _mm256_set_m128(parts[1], parts[0]);
#else
    return parts[0];
#endif
}

// Turns rows, of which row n holds the values of lanes n, n + 4 and so on, into a vector for each
// of the four values. It is its own inverse.
FF_INLINE void transpose_quads(floats rows[4]) {
    const floats low[2] = {ZIP_LOW(rows[0], rows[1]), ZIP_LOW(rows[2], rows[3])};
    const floats high[2] = {ZIP_HIGH(rows[0], rows[1]), ZIP_HIGH(rows[2], rows[3])};
    rows[0] = LOW_PAIRS(low[0], low[1]);
    rows[1] = HIGH_PAIRS(low[0], low[1]);
    rows[2] = LOW_PAIRS(high[0], high[1]);
    rows[3] = HIGH_PAIRS(high[0], high[1]);
}

// Four 32-bit values from `offset` bytes after each address.
FF_INLINE void gather_quads(const addresses *from, int64_t offset, floats values[4]) {
    FF_UNROLL for (int row = 0; row < 4; row++) {
        quad parts[FF_LANES / 4];
        FF_UNROLL for (int part = 0; part < FF_LANES / 4; part++) {
            parts[part] = quad_at(from->at[4 * part + row], offset);
        }
        values[row] = join_quads(parts);
    }
    transpose_quads(values);
}

// The pairs at the addresses of lanes `first` and `first` + 1, and so on for each four lanes.
FF_INLINE floats gather_pair_row(const addresses *from, int first, int64_t offset) {
#if FF_LANES == 8
    floats copies[4];
    FF_UNROLL for (int at = 0; at < 4; at++) {
        uint64_t pair = pair_at(from->at[first + at % 2 + at / 2 * 4], offset);
        copies[at] = (floats)_mm256_set1_epi64x((long long)pair);
    }
    return _mm256_blend_ps(_mm256_blend_ps(copies[0], copies[1], 0x0C),
                           _mm256_blend_ps(copies[2], copies[3], 0xC0), 0xF0);
#else
    quad parts[FF_LANES / 4];
    FF_UNROLL for (int part = 0; part < FF_LANES / 4; part++) {
        const two_pairs pairs = {pair_at(from->at[4 * part + first], offset),
                                 pair_at(from->at[4 * part + first + 1], offset)};
        parts[part] = (quad)pairs;
    }
    return join_quads(parts);
#endif
}

// Two 32-bit values.
FF_INLINE void gather_pairs(const addresses *from, int64_t offset, floats values[2]) {
    const floats first = gather_pair_row(from, 0, offset);
    const floats second = gather_pair_row(from, 2, offset);
    values[0] = EVEN_LANES(first, second);
    values[1] = ODD_LANES(first, second);
}

// Four finite half floats.
FF_INLINE void gather_halves(const addresses *from, int64_t offset, floats values[4]) {
#if FF_LANES == 8
    FF_UNROLL for (int row = 0; row < 4; row++) {
        const two_pairs pairs = {pair_at(from->at[row], offset),
                                 pair_at(from->at[row + 4], offset)};
        values[row] = _mm256_cvtph_ps((__m128i)pairs);
    }
    transpose_quads(values);
#else
    floats packed[2];
    gather_pairs(from, offset, packed);
    FF_UNROLL for (int at = 0; at < 4; at++) {
        const ints half = at % 2 ? shifted_right((ints)packed[at / 2], 16) : (ints)packed[at / 2];
#if FF_LANES == 16
        values[at] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((x86_ints)half));
#else
        const ints size = half & 0x7FFF;
        const floats value = choose(size < 0x400, to_floats(size) * (1.0F / (1 << 24)),
                                    (floats)(shifted_left(size, 13) + (112 << 23)));
        values[at] = signed_by(value, (floats)shifted_left(half, 16));
#endif
    }
#endif
}

// Three 32-bit values, of `count` such triples at `base`. Nothing beyond them is read.
FF_INLINE void gather_triples(const void *base, uint32_t count, const int32_t indices[FF_LANES],
                              floats values[3]) {
    if (__builtin_expect(bits_of(load_ints(indices) == (int32_t)count - 1) != 0, 0)) {
        FF_UNROLL for (int at = 0; at < 3; at++) {
            values[at] = gather((const float *)base + at, load_ints(indices) * 3);
        }
        return;
    }
    const addresses from = addresses_of(base, indices, 12);
    floats four[4];
    gather_quads(&from, 0, four);
    FF_UNROLL for (int at = 0; at < 3; at++) {
        values[at] = four[at];
    }
}
