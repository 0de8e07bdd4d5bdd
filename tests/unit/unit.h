// What every unit test includes: Check, the list of its program's cases, and seeded randomness.
#pragma once

#include <check.h>
#include <stdint.h>

#include "cases.h"

#define FF_DECLARE_CASE(name) void ff_test_##name(TCase *tests);
FF_CASES(FF_DECLARE_CASE)

// Asserts that a call which takes `&error` succeeds, and shows the error if it does not.
#define ff_assert_ok(call, error) ck_assert_msg(call, "%s (%s)", (error).detail, (error).pointer)

// For inner loops: ck_assert_msg makes a system call even when it passes.
#define ff_assert_often(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

// A 64-bit linear congruential generator; its high bits are the good ones.
static inline uint32_t ff_random(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*state >> 32);
}

static inline double ff_random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * (ff_random(state) / 4294967296.0);
}
