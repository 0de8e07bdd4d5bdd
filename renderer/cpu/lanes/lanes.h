// FF_LANES floats or integers at once, for C and C++. A mask is `ints` with all bits set in the
// lanes where something holds. This folder alone knows the processor's instructions.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
// GCC 12 warns of its own AVX-512 functions (its bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#else
#include <arm_neon.h>
#endif

#define FF_INLINE static inline __attribute__((always_inline))
// Inlines all that a function calls. With a sanitizer's checks, that takes minutes to compile.
#ifdef FF_SANITIZED
#define FF_FLATTEN
#else
#define FF_FLATTEN __attribute__((flatten))
#endif
#define FF_UNROLL _Pragma("GCC unroll 16")

typedef float floats __attribute__((vector_size(4 * FF_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * FF_LANES)));
typedef uint32_t words __attribute__((vector_size(4 * FF_LANES)));

#if FF_LANES == 16
#define X86(name) _mm512_##name
#define FF_LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
typedef __m512i x86_ints;
#elif FF_LANES == 8
#define X86(name) _mm256_##name
#define FF_LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
typedef __m256i x86_ints;
#else
#define FF_LANE_NUMBERS 0, 1, 2, 3
#ifdef __x86_64__
#define X86(name) _mm_##name
typedef __m128i x86_ints;
#endif
#endif

#define FF_ALL_LANES ((1U << FF_LANES) - 1)

FF_INLINE ints lane_numbers(void) {
    const ints numbers = {FF_LANE_NUMBERS};
    return numbers;
}

FF_INLINE ints all_ints(int32_t value) {
    const ints zero = {0};
    return zero + value;
}

FF_INLINE floats all(float value) {
    const floats zero = {0};
    return value - zero;
}

FF_INLINE floats load(const float *from) {
    floats value;
    memcpy(&value, from, sizeof value);
    return value;
}

FF_INLINE ints load_ints(const void *from) {
    ints value;
    memcpy(&value, from, sizeof value);
    return value;
}

// These two types alias no pointer or count, which a store through memcpy would.
typedef float unaligned_floats __attribute__((vector_size(4 * FF_LANES), aligned(4)));
typedef int32_t unaligned_ints __attribute__((vector_size(4 * FF_LANES), aligned(4)));

FF_INLINE void store(float *to, floats value) {
    *(unaligned_floats *)to = value;
}

FF_INLINE void store_ints(void *to, ints value) {
    *(unaligned_ints *)to = value;
}

// The first `count` lanes, or all if that is more.
FF_INLINE void store_first(void *to, ints value, int32_t count) {
    if (count >= FF_LANES) {
        store_ints(to, value);
    } else {
        const ints copy = value;
        memcpy(to, &copy, (size_t)count * sizeof(int32_t));
    }
}

// The low sixteen bits of each lane.
FF_INLINE void store_shorts(uint16_t *to, ints value) {
    typedef uint16_t shorts __attribute__((vector_size(2 * FF_LANES)));
    const shorts low = __builtin_convertvector(value, shorts);
    memcpy(to, &low, sizeof low);
}

// The first address from there on that is aligned for vectors.
FF_INLINE float *aligned_for_lanes(float *memory) {
    return memory + -(uintptr_t)memory % sizeof(floats) / sizeof(float);
}

FF_INLINE floats to_floats(ints value) {
    return __builtin_convertvector(value, floats);
}

FF_INLINE floats magnitude(floats value) {
    return (floats)((ints)value & INT32_MAX);
}

// `value`, negated where `sign` is negative.
FF_INLINE floats signed_by(floats value, floats sign) {
    return (floats)((ints)value ^ ((ints)sign & INT32_MIN));
}

// Zero where the mask is not set.
FF_INLINE floats only(ints mask, floats value) {
    return (floats)(mask & (ints)value);
}

FF_INLINE ints shifted_left(ints value, int bits) {
    return (ints)((words)value << bits);
}

FF_INLINE ints shifted_right(ints value, int bits) {
    return (ints)((words)value >> bits);
}

// `least` and `most` give `b` where `a` is NaN. `rounded` goes to the nearest and `truncated`
// towards zero; beyond the range of `ints` their lanes hold any number.
#ifdef __x86_64__

FF_INLINE floats least(floats a, floats b) {
    return X86(min_ps)(a, b);
}

FF_INLINE floats most(floats a, floats b) {
    return X86(max_ps)(a, b);
}

FF_INLINE ints lowest(ints a, ints b) {
    return (ints)X86(min_epi32)((x86_ints)a, (x86_ints)b);
}

FF_INLINE ints highest(ints a, ints b) {
    return (ints)X86(max_epi32)((x86_ints)a, (x86_ints)b);
}

FF_INLINE floats square_root(floats value) {
    return X86(sqrt_ps)(value);
}

FF_INLINE floats floored(floats value) {
    return X86(floor_ps)(value);
}

FF_INLINE ints rounded(floats value) {
    return (ints)X86(cvtps_epi32)(value);
}

FF_INLINE ints truncated(floats value) {
    return (ints)X86(cvttps_epi32)(value);
}

// a * b + c, rounded alike wherever it is used.
FF_INLINE floats multiply_add(floats a, floats b, floats c) {
#if FF_LANES == 4
    return a * b + c;
#else
    return X86(fmadd_ps)(a, b, c);
#endif
}

// A bit for each lane that is negative, as the set lanes of a mask are.
FF_INLINE unsigned bits_of(ints mask) {
#if FF_LANES == 16
    return _mm512_movepi32_mask((x86_ints)mask);
#else
    return (unsigned)X86(movemask_ps)((floats)mask);
#endif
}

FF_INLINE floats choose(ints mask, floats if_set, floats otherwise) {
#if FF_LANES == 16
    return _mm512_mask_blend_ps(_mm512_movepi32_mask((x86_ints)mask), otherwise, if_set);
#else
    return X86(blendv_ps)(otherwise, if_set, (floats)mask);
#endif
}

#else

FF_INLINE floats choose(ints mask, floats if_set, floats otherwise) {
    return vbslq_f32((uint32x4_t)mask, if_set, otherwise);
}

FF_INLINE floats least(floats a, floats b) {
    return choose(a < b, a, b);
}

FF_INLINE floats most(floats a, floats b) {
    return choose(a > b, a, b);
}

FF_INLINE ints lowest(ints a, ints b) {
    return vminq_s32(a, b);
}

FF_INLINE ints highest(ints a, ints b) {
    return vmaxq_s32(a, b);
}

FF_INLINE floats square_root(floats value) {
    return vsqrtq_f32(value);
}

FF_INLINE floats floored(floats value) {
    return vrndmq_f32(value);
}

FF_INLINE ints rounded(floats value) {
    return vcvtnq_s32_f32(value);
}

FF_INLINE ints truncated(floats value) {
    return vcvtq_s32_f32(value);
}

FF_INLINE floats multiply_add(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

FF_INLINE unsigned bits_of(ints mask) {
    return vaddvq_u32((uint32x4_t)(shifted_right(mask, 31) << lane_numbers()));
}

#endif

FF_INLINE ints choose_ints(ints mask, ints if_set, ints otherwise) {
    return (ints)choose(mask, (floats)if_set, (floats)otherwise);
}

// Each byte of `order` picks one of the sixteen in its four lanes, or is 128 or more for zero.
FF_INLINE ints shuffled_bytes(ints value, ints order) {
#ifdef __x86_64__
    return (ints)X86(shuffle_epi8)((x86_ints)value, (x86_ints)order);
#else
    return (ints)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)order);
#endif
}

FF_INLINE ints byte_of(ints value, int byte) {
    return shuffled_bytes(value, (lane_numbers() & 3) * 4 + (byte | (int32_t)0x80808000));
}

// NaN becomes `low`.
FF_INLINE floats between(floats value, float low, float high) {
    return least(most(value, all(low)), all(high));
}

FF_INLINE float least_lane(floats value) {
    float result = value[0];
    FF_UNROLL for (int lane = 1; lane < FF_LANES; lane++) {
        result = value[lane] < result ? value[lane] : result;
    }
    return result;
}

FF_INLINE uint32_t whole_vectors(uint32_t count) {
    return (count + FF_LANES - 1) / FF_LANES * FF_LANES;
}
