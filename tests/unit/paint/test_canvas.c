#include <string.h>

#include "renderer/paint/canvas.h"
#include "tests/unit/unit.h"

enum { SIDE = 16 };

START_TEST(every_byte_survives_a_trip_through_light) {
    bool same = true;
    for (int value = 0; value <= UINT8_MAX; value++) {
        for (int alpha = 1; alpha <= UINT8_MAX; alpha++) {
            uint8_t bytes[4] = {value, UINT8_MAX - value, 0, alpha};
            uint8_t again[4];
            ff_color_encode(ff_color_decode(bytes), again);
            same &= memcmp(bytes, again, sizeof bytes) == 0;
        }
    }
    ck_assert(same);
}
END_TEST

// Half-pixel places put edges right through pixel centres.
START_TEST(a_fan_of_triangles_covers_each_pixel_once) {
    static const double ends[][2] = {{-8, -8}, {8.5, -8}, {24, -8}, {24, 24}, {-8, 24}, {-8, 8.5}};
    const ff_brush brush = {&(ff_texture_use){0}, FF_ALPHA_OPAQUE, .opacity = 0.4F};
    const ff_rgba white = {1, 1, 1, 1};
    uint64_t seed = 3;
    for (int round = 0; round < 100; round++) {
        uint8_t pixels[SIDE * SIDE][4] = {0};
        ff_canvas canvas;
        ck_assert(ff_canvas_open(&canvas, pixels[0], SIDE, _i));
        canvas.band = (ff_rect){0, 0, SIDE, SIDE};
        ff_corner hub = {ff_random(&seed) % 32 / 2.0, ff_random(&seed) % 32 / 2.0, .color = white};
        for (size_t at = 0; at < FF_COUNT(ends); at++) {
            const double *next = ends[(at + 1) % FF_COUNT(ends)];
            ff_corner corners[] = {hub,
                                   {ends[at][0], ends[at][1], .color = white},
                                   {next[0], next[1], .color = white}};
            ff_canvas_add(&canvas, corners, &brush);
        }
        ff_canvas_blend(&canvas, NULL, 0);
        ff_canvas_close(&canvas);
        bool even = true;
        for (int at = 0; at < SIDE * SIDE; at++) {
            even &= pixels[at][FF_ALPHA] == 102;
        }
        ck_assert(even);
    }
}
END_TEST

START_TEST(a_texture_wraps_as_it_is_told) {
    static const uint8_t texels[] = {0, 0, 0, 255, 255, 0, 0, 255};
    static const float expected[][2] = {
        [FF_WRAP_REPEAT] = {1, 0}, [FF_WRAP_CLAMP] = {0, 1}, [FF_WRAP_MIRROR] = {0, 1}};
    ff_texture texture = {FF_TEXELS_SRGBA8, 2, 1, 1, .levels = {texels}};
    ff_sampler sampler =
        ff_sampler_of(&texture, &(ff_sampling){{_i, _i}}, (double[]){0.5, 1}, false);
    ck_assert_float_eq(ff_sample(&sampler, -0.25, 0.5)[0], expected[_i][0]);
    ck_assert_float_eq(ff_sample(&sampler, 1.25, 0.5)[0], expected[_i][1]);
    ck_assert_float_eq(ff_sample(&sampler, -0.75, 0.5)[0], _i == FF_WRAP_MIRROR);
}
END_TEST

void ff_test_canvas(TCase *tests) {
    tcase_add_test(tests, every_byte_survives_a_trip_through_light);
    tcase_add_loop_test(tests, a_fan_of_triangles_covers_each_pixel_once, false, true + 1);
    tcase_add_loop_test(tests, a_texture_wraps_as_it_is_told, FF_WRAP_REPEAT, FF_WRAP_MIRROR + 1);
}
