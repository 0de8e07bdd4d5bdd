// Each function of a vector is as near to libm as its comment says.
#include "renderer/cpu/lanes/functions.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { ROUNDS = 200000 / FF_LANES };

static floats random_floats(uint64_t *seed, double low, double high) {
    floats values;
    for (int lane = 0; lane < FF_LANES; lane++) {
        values[lane] = (float)ff_random_between(seed, low, high);
    }
    return values;
}

// From 2^-`octaves` to 2^`octaves`.
static floats random_sizes(uint64_t *seed, double octaves) {
    floats values;
    for (int lane = 0; lane < FF_LANES; lane++) {
        values[lane] = (float)exp2(ff_random_between(seed, -octaves, octaves));
    }
    return values;
}

static void assert_near(float input, double found, double expected, double bound) {
    ff_assert_often(fabs(found - expected) <= bound, "%.9g gives %.9g, which is %.3g from %.9g",
                    input, found, found - expected, expected);
}

START_TEST(logarithms_keep_their_bounds) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const floats values = random_sizes(&seed, round % 2 ? 126 : 2);
        const floats fine = logarithm2(values);
        const floats rough = rough_logarithm2(values);
        for (int lane = 0; lane < FF_LANES; lane++) {
            double expected = log2(values[lane]);
            assert_near(values[lane], fine[lane], expected, 2e-7 * fmax(fabs(expected), 1));
            assert_near(values[lane], rough[lane], expected, 0.008);
        }
    }
    for (int exponent = -126; exponent < 128; exponent++) {
        ck_assert_float_eq(rough_logarithm2(all(ldexpf(1, exponent)))[0], (float)exponent);
    }
}
END_TEST

START_TEST(powers_keep_their_bound) {
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        const floats values =
            round % 2 ? random_floats(&seed, -140, 127) : random_floats(&seed, -2, 2);
        const floats powers = power_of_two(values);
        for (int lane = 0; lane < FF_LANES; lane++) {
            double expected = values[lane] < -100 ? 0 : exp2(values[lane]);
            assert_near(values[lane], powers[lane], expected, 3e-7 * expected);
        }
    }
    ck_assert_float_eq(power_of_two(all(0))[0], 1);
    ck_assert_float_eq(power_of_two(all(-INFINITY))[0], 0);
    ck_assert_float_finite(power_of_two(all(INFINITY))[0]);
}
END_TEST

START_TEST(sines_keep_their_bound) {
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        const double reach = round % 2 ? 1000 : 1;
        const floats turns = random_floats(&seed, -reach, reach);
        const floats sines = sine_of_turns(turns);
        for (int lane = 0; lane < FF_LANES; lane++) {
            assert_near(turns[lane], sines[lane], sin(2 * M_PI * turns[lane]), 4e-6);
        }
    }
}
END_TEST

START_TEST(angles_keep_their_bound) {
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        const floats sizes = random_sizes(&seed, 30);
        const floats y = round % 16 == 1 ? all(0) : sizes * random_floats(&seed, -1, 1);
        const floats x = round % 16 == 2 ? all(0) : sizes * random_floats(&seed, -1, 1);
        const floats angles = half_turns_to(y, x);
        for (int lane = 0; lane < FF_LANES; lane++) {
            assert_near(y[lane] / x[lane], angles[lane], atan2(y[lane], x[lane]) / M_PI, 1e-5);
        }
    }
    ck_assert_float_eq(half_turns_to(all(0), all(0))[0], 0);
}
END_TEST

START_TEST(rounding_is_libms) {
    uint64_t seed = 5;
    for (int round = 0; round < 1000; round++) {
        const floats values = floored(random_floats(&seed, -4000, 4000)) / 4;
        for (int lane = 0; lane < FF_LANES; lane++) {
            assert_near(values[lane], floored(values)[lane], floorf(values[lane]), 0);
            assert_near(values[lane], rounded(values)[lane], rintf(values[lane]), 0);
            assert_near(values[lane], truncated(values)[lane], truncf(values[lane]), 0);
        }
    }
}
END_TEST

START_TEST(limits_replace_what_is_not_a_number) {
    volatile float unknown = NAN;
    ck_assert_float_eq(least(all(unknown), all(2))[0], 2);
    ck_assert_float_eq(most(all(unknown), all(2))[0], 2);
    ck_assert_float_eq(between(all(unknown), 3, 4)[0], 3);
}
END_TEST

void ff_test_functions(TCase *tests) {
    tcase_add_test(tests, logarithms_keep_their_bounds);
    tcase_add_test(tests, powers_keep_their_bound);
    tcase_add_test(tests, sines_keep_their_bound);
    tcase_add_test(tests, angles_keep_their_bound);
    tcase_add_test(tests, rounding_is_libms);
    tcase_add_test(tests, limits_replace_what_is_not_a_number);
}
