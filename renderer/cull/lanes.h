// Eight floats or integers at once, on x86-64 processors with AVX2. Elsewhere FF_LANES is
// undefined.
#pragma once

#include <stdbool.h>

#ifndef __x86_64__

static inline bool ff_has_lanes(void) {
    return false;
}

#else

#include <immintrin.h>
#include <stdint.h>

#define FF_LANES 8
#define AVX2 __attribute__((target("avx2,fma,f16c")))
#define KERNEL static inline __attribute__((always_inline)) AVX2

typedef float floats __attribute__((vector_size(32)));
typedef int32_t ints __attribute__((vector_size(32)));

static inline bool ff_has_lanes(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

KERNEL floats all(float value) {
    return _mm256_set1_ps(value);
}

KERNEL floats magnitude(floats value) {
    return _mm256_andnot_ps(all(-0.0F), value);
}

// These two return `b` where either is NaN.
KERNEL floats least(floats a, floats b) {
    return _mm256_min_ps(a, b);
}

KERNEL floats most(floats a, floats b) {
    return _mm256_max_ps(a, b);
}

// NaN becomes `low`.
KERNEL floats between(floats value, float low, float high) {
    return least(most(value, all(low)), all(high));
}

KERNEL floats at_least(floats a, floats b) {
    return _mm256_cmp_ps(a, b, _CMP_GE_OQ);
}

KERNEL floats both(floats a, floats b) {
    return _mm256_and_ps(a, b);
}

KERNEL floats choose(floats mask, floats if_set, floats otherwise) {
    return _mm256_blendv_ps(otherwise, if_set, mask);
}

KERNEL unsigned bits_of(floats mask) {
    return (unsigned)_mm256_movemask_ps(mask);
}

KERNEL float largest_lane(floats value) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

KERNEL floats multiply_add(floats value, float factor, floats term) {
    return _mm256_fmadd_ps(value, all(factor), term);
}

// Rounds to the nearest.
KERNEL ints to_ints(floats value) {
    return (ints)_mm256_cvtps_epi32(value);
}

KERNEL floats to_floats(ints value) {
    return _mm256_cvtepi32_ps((__m256i)value);
}

#endif
