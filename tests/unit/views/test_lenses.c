#include "renderer/views/chart.h"
#include "renderer/views/tiles.h"
#include "tests/unit/unit.h"

enum { WIDTH = 64, HEIGHT = 32, LENS_TYPES = FF_LENS_OPENCV_FISHEYE + 1 };

static ff_lens random_lens(ff_lens_type type, uint64_t *seed) {
    ff_lens lens = {.type = type,
                    .intrinsics = {ff_random_between(seed, 11, 60), ff_random_between(seed, 11, 60),
                                   (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0},
                    .alpha = ff_random_between(seed, 0, 1),
                    .xi = ff_random_between(seed, -0.9, 0.9)};
    if (type == FF_LENS_PERSPECTIVE || type == FF_LENS_OPENCV_FISHEYE) {
        ff_lens_set_distortion(
            &lens, (double[FF_DISTORTION_TERMS]){
                       ff_random_between(seed, -0.5, 0.5), ff_random_between(seed, -0.2, 0.2),
                       ff_random_between(seed, -0.02, 0.02), ff_random_between(seed, -0.02, 0.02),
                       ff_random_between(seed, -0.05, 0.05)});
    }
    return lens;
}

START_TEST(a_pixels_ray_projects_back_onto_it) {
    uint64_t seed = 1;
    int imaged = 0;
    for (int round = 0; round < 2000; round++) {
        ff_lens lens = random_lens(_i, &seed);
        double x = ff_random_between(&seed, 0, WIDTH - 1);
        double y = ff_random_between(&seed, 0, HEIGHT - 1);
        ff_ray ray;
        double pixel[2];
        if (ff_lens_ray(&lens, x, y, &ray)) {
            imaged++;
            ck_assert(
                ff_lens_project(&lens, ff_add(ray.origin, ff_scale(ray.direction, 3)), pixel));
            ck_assert_double_le(hypot(pixel[0] - x, pixel[1] - y), 1e-6);
            ck_assert_double_eq_tol(
                ff_lens_is_wide(&lens) ? ff_length(ray.direction) : ray.direction.z, 1, 1e-9);
        }
    }
    ck_assert_int_gt(imaged, 1500);
}
END_TEST

START_TEST(a_chart_has_each_imaged_pixel_once_and_inside_its_face) {
    uint64_t seed = 2;
    ff_chart chart = {0};
    for (int round = 0; round < 30; round++) {
        ff_lens lens = random_lens(round % 3 ? round % 3 + 1 : FF_LENS_PERSPECTIVE, &seed);
        ck_assert(
            ff_chart_draw_up(&chart, &lens, (ff_rect){0, 0, WIDTH, HEIGHT}, &(ff_backend){0}));
        int uses[HEIGHT][WIDTH] = {0};
        bool inside = true;
        for (const ff_face *face = chart.faces; face < chart.faces + FF_CUBE_FACES; face++) {
            for (size_t at = 0; at < face->taps.count; at++) {
                ff_tap tap = face->taps.items[at];
                double x = face->frustum.fx * tap.u + face->frustum.cx;
                double y = face->frustum.fy * tap.v + face->frustum.cy;
                inside &=
                    x > 0 && y > 0 && x < face->frustum.width - 2 && y < face->frustum.height - 2;
                uses[tap.y][tap.x]++;
            }
        }
        bool once = true;
        for (int at = 0; at < WIDTH * HEIGHT; at++) {
            int y = at / WIDTH;
            once &= uses[y][at % WIDTH] == ff_lens_ray(&lens, at % WIDTH, y, &(ff_ray){0});
        }
        ck_assert(inside && once);
    }
    ff_chart_free(&chart);
}
END_TEST

START_TEST(tiles_cover_an_area_once) {
    ff_rect area = {3, 5, 20, 9};
    int covered = 0;
    for (ff_rect tile = {0}; ff_next_tile(area, _i, &tile);) {
        ck_assert(ff_rect_contains(area, tile.x, tile.y));
        ck_assert(ff_rect_contains(area, tile.x + tile.width - 1, tile.y + tile.height - 1));
        covered += tile.width * tile.height;
    }
    ck_assert_int_eq(covered, area.width * area.height);
}
END_TEST

void ff_test_lenses(TCase *tests) {
    tcase_add_loop_test(tests, a_pixels_ray_projects_back_onto_it, 0, LENS_TYPES);
    tcase_add_test(tests, a_chart_has_each_imaged_pixel_once_and_inside_its_face);
    tcase_add_loop_test(tests, tiles_cover_an_area_once, 8, 12);
}
