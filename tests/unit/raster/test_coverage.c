// The pixels and depths of single triangles, lines and points.
#include "tests/unit/raster/reference.h"
#include "tests/unit/raster/scatter.h"

enum { WIDTH = 141, HEIGHT = 75 };
enum { ORTHOGRAPHIC = 1, MIRRORED = 2, TWO_SIDED = 4, VARIANTS = 8 };

static ff_arena arena;
static ff_material material;
static ff_object object;

static void set_up(void) {
    material = (ff_material){.surface = FF_DEFAULT_SURFACE};
    object = (ff_object){0};
}

static void tear_down(void) {
    ff_arena_free(&arena);
}

static size_t compare_scatter(scatter what, int variant, uint64_t seed) {
    ff_frustum frustum = frustum_of(WIDTH, HEIGHT, variant & ORTHOGRAPHIC);
    frustum.far = 8;
    frustum.camera_to_world = random_pose(&seed, 2, FF_VEC3(1, 1, 1));
    material.surface.double_sided = (variant & TWO_SIDED) != 0;
    const ff_affine to_world = random_pose(&seed, 2, FF_VEC3(variant & MIRRORED ? -2 : 2, 1, 0.7));
    const ff_mesh mesh = scattered_mesh(what, &frustum, &to_world, &seed, &arena);
    const ff_item item = item_of(&mesh, &material, &object, to_world);
    return assert_matches_reference(&item, &frustum);
}

static const scatter TRIANGLES[] = {{FF_TRIANGLES, 300, 2, 0.01},  // several are drawn at once
                                    {FF_TRIANGLES, 150, 20, 0.2},  // set up in 32 bits
                                    {FF_TRIANGLES, 60, 200, 0.4},  // in 64 bits
                                    {FF_TRIANGLES, 60, 9000, 0.4}, // beyond the guard band
                                    {FF_TRIANGLES, 60, 100, 9}, // through the near and far planes
                                    {FF_TRIANGLES, 60, 4000, 30}}; // both

START_TEST(triangles_cover_what_the_reference_does) {
    ck_assert_uint_gt(compare_scatter(TRIANGLES[_i / VARIANTS], _i % VARIANTS, _i), 50);
}
END_TEST

static const float SIZES[] = {0.3F, 1, 2, 3.3F, 20};

START_TEST(points_are_squares) {
    object.point_size = SIZES[_i / 2];
    ck_assert_uint_gt(compare_scatter((scatter){FF_POINTS, 150, 5, 2}, _i % 2, _i), 50);
}
END_TEST

START_TEST(lines_are_as_wide_in_each_column_or_row) {
    object.line_width = SIZES[_i / 2];
    ck_assert_uint_gt(compare_scatter((scatter){FF_LINES, 70, 30, 0.2}, _i % 2, _i), 500);
    ck_assert_uint_gt(compare_scatter((scatter){FF_LINES, 70, 200, 9}, _i % 2, _i), 500);
}
END_TEST

static const float REACHES[] = {1e3F, 1e5F, 1e7F, 1e9F};

START_TEST(an_enormous_floor_ends_at_the_horizon) {
    const float far = REACHES[_i];
    const float corners[] = {-far, 1, -far, far, 1, -far, 0, 1, far};
    const ff_mesh mesh = mesh_of(FF_TRIANGLES, corners, 3, &arena);
    const ff_item item = item_of(&mesh, &material, &object, FF_IDENTITY);
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, false);
    ck_assert_uint_eq(assert_matches_reference(&item, &frustum),
                      WIDTH * (HEIGHT - (size_t)ceil(frustum.cy)));
}
END_TEST

START_TEST(an_enormous_wall_fills_the_picture) {
    const float far = REACHES[_i / 2];
    const float corners[] = {-far, -far, 3, 0, far, 3, far, -far, 3};
    const ff_mesh mesh = mesh_of(FF_TRIANGLES, corners, 3, &arena);
    const ff_item item = item_of(&mesh, &material, &object, FF_IDENTITY);
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i % 2);
    ck_assert_uint_eq(assert_matches_reference(&item, &frustum), (size_t)WIDTH * HEIGHT);
}
END_TEST

static void draw_alone(drawing *drawn, const ff_mesh *mesh, const ff_frustum *frustum) {
    static ff_item item;
    static ff_stage stage;
    material.surface.double_sided = true;
    item = item_of(mesh, &material, &object, FF_IDENTITY);
    stage = stage_of(&item, 1);
    draw(drawn, &stage, frustum, EVERY_FRAGMENT, (int[2]){6, 5});
}

START_TEST(triangles_with_two_equal_corners_cover_nothing) {
    uint64_t seed = _i;
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i % 2);
    const scatter what = TRIANGLES[_i / 2];
    const ff_mesh whole = scattered_mesh(what, &frustum, &FF_IDENTITY, &seed, &arena);
    float(*corners)[3][3] = ff_arena_copy(&arena, whole.positions, what.count * sizeof *corners);
    for (uint32_t at = 0; at < what.count; at++) {
        memcpy(corners[at][at % 3], corners[at][(at + 1) % 3], sizeof **corners);
    }
    const ff_mesh mesh = mesh_of(FF_TRIANGLES, **corners, 3 * what.count, &arena);
    drawing drawn;
    draw_alone(&drawn, &mesh, &frustum);
    ck_assert_uint_eq(drawn.list.count, 0);
    drawing_free(&drawn);
}
END_TEST

START_TEST(any_finite_corners_give_fragments_within_the_picture) {
    enum { CORNERS = 600 };
    static const float EXTREMES[] = {0, 0, 0.5F, 1, 3, 1e-40F, 1e-20F, 1e6F, 1e12F, 1e20F, FLT_MAX};
    static const ff_topology TOPOLOGIES[] = {FF_TRIANGLES, FF_LINES, FF_POINTS};
    uint64_t seed = _i;
    float positions[3 * CORNERS];
    for (size_t at = 0; at < FF_COUNT(positions); at++) {
        positions[at] = EXTREMES[ff_random(&seed) % (FF_COUNT(EXTREMES) - (size_t)_i / 6)];
        positions[at] *= ff_random(&seed) % 3 ? 1 : -1;
    }
    object.point_size = object.line_width = 2;
    const ff_mesh mesh = mesh_of(TOPOLOGIES[_i / 2 % 3], positions, CORNERS, &arena);
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i % 2);
    drawing drawn;
    draw_alone(&drawn, &mesh, &frustum);
    for (size_t at = 0; at < drawn.list.count; at++) {
        int32_t place = drawn.list.places[at];
        ff_assert_often(place >= 0 && column_of(place) < WIDTH && row_of(place) < HEIGHT &&
                            isfinite(drawn.list.depths[at]),
                        "(%d, %d) at %g", column_of(place), row_of(place), drawn.list.depths[at]);
    }
    drawing_free(&drawn);
}
END_TEST

void ff_test_coverage(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, triangles_cover_what_the_reference_does, 0,
                        VARIANTS * FF_COUNT(TRIANGLES));
    tcase_add_loop_test(tests, points_are_squares, 0, 2 * FF_COUNT(SIZES));
    tcase_add_loop_test(tests, lines_are_as_wide_in_each_column_or_row, 0, 2 * FF_COUNT(SIZES));
    tcase_add_loop_test(tests, an_enormous_floor_ends_at_the_horizon, 0, FF_COUNT(REACHES));
    tcase_add_loop_test(tests, an_enormous_wall_fills_the_picture, 0, 2 * FF_COUNT(REACHES));
    tcase_add_loop_test(tests, triangles_with_two_equal_corners_cover_nothing, 0,
                        2 * FF_COUNT(TRIANGLES));
    tcase_add_loop_test(tests, any_finite_corners_give_fragments_within_the_picture, 0, 18);
}
