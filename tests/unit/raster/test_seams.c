// Triangles that share edges cover each pixel exactly once.
#include <stdlib.h>

#include "tests/unit/raster/drawing.h"

static ff_arena arena;
static FF_ARRAY(float) positions;

static void tear_down(void) {
    ff_arena_free(&arena);
    free(positions.items);
    memset(&positions, 0, sizeof positions);
}

// Two triangles for each cell of a grid of points, which is cut along either diagonal.
static void add_grid(const ff_vec3 *points, size_t columns, size_t rows, uint64_t *seed) {
    ck_assert(ff_array_reserve(&positions, positions.count + 18 * columns * rows));
    for (size_t cell = 0; cell < columns * rows; cell++) {
        const size_t first = cell + cell / columns;
        const size_t around[4] = {first, first + columns + 1, first + columns + 2, first + 1};
        const size_t turn = ff_random(seed) % 2;
        for (size_t at = 0; at < 6; at++, positions.count += 3) {
            ff_vec3_store(points[around[(turn + at - at / 3) % 4]],
                          positions.items + positions.count);
        }
    }
}

// The grids cover `covered`, and nothing else.
static void assert_covered_once(const ff_frustum *frustum, ff_affine to_world, ff_area covered) {
    const ff_mesh mesh =
        mesh_of(FF_TRIANGLES, positions.items, (uint32_t)positions.count / 3, &arena);
    const ff_material material = {.surface = FF_DEFAULT_SURFACE};
    const ff_object object = {0};
    const ff_item item = item_of(&mesh, &material, &object, to_world);
    const ff_stage stage = stage_of(&item, 1);
    drawing drawn;
    draw(&drawn, &stage, frustum, EVERY_FRAGMENT, (int[2]){8, 8});
    const int32_t width = (int32_t)frustum->width;
    int *counts = FF_NEW(&arena, int, (size_t)width * frustum->height);
    for (size_t at = 0; at < drawn.list.count; at++) {
        counts[row_of(drawn.list.places[at]) * width + column_of(drawn.list.places[at])]++;
    }
    for (int32_t y = 0; y < (int32_t)frustum->height; y++) {
        for (int32_t x = 0; x < width; x++, counts++) {
            ff_assert_often(*counts == (x >= covered.left && x < covered.right &&
                                        y >= covered.top && y < covered.bottom),
                            "(%d, %d) is covered %d times", x, y, *counts);
        }
    }
    drawing_free(&drawn);
}

static const int32_t CELLS[] = {1, 2, 7, 40, 130};

START_TEST(a_centre_on_an_edge_belongs_to_the_triangle_right_of_it_or_below) {
    enum { SIDE = 512, START = 19, SPAN = 280 };
    uint64_t seed = _i;
    ff_frustum frustum = frustum_of(SIDE, SIDE, true);
    frustum.fy = frustum.fx; // a power of two, so that corners land exactly
    const int32_t cell = CELLS[_i];
    const int32_t cells = FF_MIN(SPAN / cell, 40);
    ff_vec3 *points = FF_NEW(&arena, ff_vec3, (size_t)(cells + 1) * (cells + 1));
    for (int32_t row = 0; row <= cells; row++) {
        for (int32_t column = 0; column <= cells; column++) {
            points[row * (cells + 1) + column] =
                point_at(&frustum, START + column * cell, START + row * cell, 2);
        }
    }
    add_grid(points, (size_t)cells, (size_t)cells, &seed);
    assert_covered_once(&frustum, FF_IDENTITY,
                        (ff_area){START, START, START + cells * cell, START + cells * cell});
}
END_TEST

static const double JITTERED_CELLS[] = {1.5, 4, 25, 90, 400, 3000};

START_TEST(a_jittered_grid_has_no_gap_and_no_overlap) {
    enum { WIDTH = 203, HEIGHT = 131 };
    uint64_t seed = _i;
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i & 1);
    const bool on_halves = _i & 2; // many edges then pass through centres
    const double cell = JITTERED_CELLS[_i / 4];
    const int columns = (int)(WIDTH / cell) + 4;
    const int rows = (int)(HEIGHT / cell) + 4;
    ff_vec3 *points = FF_NEW(&arena, ff_vec3, (size_t)(columns + 1) * (rows + 1));
    for (int row = 0; row <= rows; row++) {
        for (int column = 0; column <= columns; column++) {
            ff_vec3 place = ff_add(FF_VEC3(WIDTH / 2.0 + (column - columns / 2.0) * cell,
                                           HEIGHT / 2.0 + (row - rows / 2.0) * cell, 0),
                                   random_point(&seed, cell * 0.16));
            place = on_halves ? FF_VEC3(rint(2 * place.x) / 2, rint(2 * place.y) / 2, 0) : place;
            points[row * (columns + 1) + column] =
                point_at(&frustum, place.x, place.y, ff_random_between(&seed, 1, 9));
        }
    }
    add_grid(points, (size_t)columns, (size_t)rows, &seed);
    assert_covered_once(&frustum, FF_IDENTITY, (ff_area){0, 0, WIDTH, HEIGHT});
}
END_TEST

// A cube from -1 to 1 that faces inwards.
static void add_room(int cells, uint64_t *seed) {
    ff_vec3 *points = FF_NEW(&arena, ff_vec3, (size_t)(cells + 1) * (cells + 1));
    for (int wall = 0; wall < 6; wall++) {
        const int axis = wall / 2;
        const int back = wall % 2;
        ff_vec3 *point = points;
        for (int row = 0; row <= cells; row++) {
            for (int column = 0; column <= cells; column++, point++) {
                point->at[axis] = back ? -1 : 1;
                point->at[(axis + 1 + back) % 3] = 2.0 * column / cells - 1;
                point->at[(axis + 2 - back) % 3] = 2.0 * row / cells - 1;
            }
        }
        add_grid(points, (size_t)cells, (size_t)cells, seed);
    }
}

static const uint32_t PICTURES[][2] = {
    {160, 120}, {FF_RASTER_LARGEST_SIDE, 5}, {5, FF_RASTER_LARGEST_SIDE}};

START_TEST(a_closed_mesh_around_the_camera_has_no_gap_and_no_overlap) {
    static const int WALL_CELLS[] = {1, 3, 24};
    uint64_t seed = _i;
    add_room(WALL_CELLS[_i % 3], &seed);
    ff_frustum frustum = frustum_of(PICTURES[_i / 3][0], PICTURES[_i / 3][1], false);
    const ff_area whole = {0, 0, (int32_t)frustum.width, (int32_t)frustum.height};
    for (int view = 0; view < 8; view++) {
        frustum.near = view & 1 ? 0.1 : 1e-4;
        frustum.camera_to_world = random_pose(&seed, 0.3, FF_VEC3(1, 1, 1));
        const ff_vec3 scale = FF_VEC3(view & 2 ? -1 : 1, 2, view & 4 ? 300 : 1);
        assert_covered_once(&frustum, random_pose(&seed, 0, scale), whole);
    }
}
END_TEST

void ff_test_seams(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, a_centre_on_an_edge_belongs_to_the_triangle_right_of_it_or_below, 0,
                        FF_COUNT(CELLS));
    tcase_add_loop_test(tests, a_jittered_grid_has_no_gap_and_no_overlap, 0,
                        4 * FF_COUNT(JITTERED_CELLS));
    tcase_add_loop_test(tests, a_closed_mesh_around_the_camera_has_no_gap_and_no_overlap, 0,
                        3 * FF_COUNT(PICTURES));
}
