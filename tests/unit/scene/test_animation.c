#include "renderer/scene/animation.h"
#include "tests/unit/unit.h"

static const float TIMES[] = {1, 3};

START_TEST(a_rotation_turns_evenly_and_the_short_way) {
    // No turn, and a quarter turn about Z written with the opposite sign.
    const float keys[] = {0, 0, 0, 1, 0, 0, -(float)M_SQRT1_2, -(float)M_SQRT1_2};
    ff_channel channel = {.path = FF_PATH_ROTATION, .times = {TIMES, 2}, .values = {keys, 8}};
    double value[4];
    ff_channel_sample(&channel, 1.5, value);
    ck_assert_double_eq_tol(2 * atan2(value[2], value[3]), M_PI / 8, 1e-6);
}
END_TEST

START_TEST(a_channel_holds_still_outside_its_keys) {
    const float plain[] = {5, 7};
    const float cubic[] = {9, 5, 9, 9, 7, 9};
    ff_channel channel = {.path = FF_PATH_WEIGHTS, .interpolation = _i, .times = {TIMES, 2}};
    channel.values = _i == FF_KEYS_CUBIC ? (ff_floats){cubic, 6} : (ff_floats){plain, 2};
    double value;
    ff_channel_sample(&channel, -1e15, &value);
    ck_assert_double_eq(value, 5);
    ff_channel_sample(&channel, 1e15, &value);
    ck_assert_double_eq(value, 7);
}
END_TEST

void ff_test_animation(TCase *tests) {
    tcase_add_test(tests, a_rotation_turns_evenly_and_the_short_way);
    tcase_add_loop_test(tests, a_channel_holds_still_outside_its_keys, FF_KEYS_LINEAR,
                        FF_KEYS_CUBIC + 1);
}
