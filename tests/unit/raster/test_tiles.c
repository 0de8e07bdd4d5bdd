// The nearest surfaces depend on neither the tiles nor on what is passed over as hidden.
#include "tests/unit/raster/scatter.h"

enum { WIDTH = 301, HEIGHT = 267 };

static const scatter SCATTERS[] = {{FF_TRIANGLES, 3000, 2, 0.01}, {FF_TRIANGLES, 400, 20, 0.2},
                                   {FF_TRIANGLES, 12, 150, 0.4},  {FF_TRIANGLES, 3, 9000, 0.4},
                                   {FF_TRIANGLES, 6, 60, 9},      {FF_LINES, 100, 90, 4},
                                   {FF_POINTS, 300, 0, 2}};
static const int TILE_BITS[][2] = {{4, 0}, {4, 4}, {5, 8}, {8, 2}, {7, 6}, {8, 8}};

static void assert_same(const void *found, const void *expected, int32_t stride) {
    for (size_t y = 0; y < HEIGHT; y++) {
        const size_t start = y * (size_t)stride * sizeof(float);
        ff_assert_often(memcmp((const char *)found + start, (const char *)expected + start,
                               WIDTH * sizeof(float)) == 0,
                        "row %zu differs", y);
    }
}

// Fills the target from the list. Returns how many fragments tied with the nearest so far.
static size_t keep_nearest(drawing *drawn) {
    const ff_fragments *list = &drawn->list;
    size_t ties = 0;
    for (size_t at = 0; at < list->count; at++) {
        int32_t index =
            row_of(list->places[at]) * drawn->target.stride + column_of(list->places[at]);
        float *depth = &drawn->target.depths[index];
        int32_t *number = &drawn->target.numbers[index];
        ties += list->depths[at] == *depth;
        if (list->depths[at] > *depth ||
            (list->depths[at] == *depth && list->numbers[at] < *number)) {
            *depth = list->depths[at];
            *number = list->numbers[at];
        }
    }
    return ties;
}

START_TEST(any_tiles_give_the_nearest_of_all_fragments) {
    uint64_t seed = _i;
    ff_arena arena = {0};
    ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i % 2);
    frustum.camera_to_world = random_pose(&seed, 2, FF_VEC3(1, 1, 1));
    const ff_material material = {.surface = FF_DEFAULT_SURFACE};
    const ff_object object = {.point_size = 5, .line_width = 3};
    ff_mesh meshes[FF_COUNT(SCATTERS)];
    ff_item items[2 * FF_COUNT(SCATTERS)];
    for (size_t at = 0; at < FF_COUNT(SCATTERS); at++) {
        const ff_affine to_world = random_pose(&seed, 2, FF_VEC3(at % 2 ? -1 : 1, 1, 1));
        meshes[at] = scattered_mesh(SCATTERS[at], &frustum, &to_world, &seed, &arena);
        items[2 * at] = items[2 * at + 1] = item_of(&meshes[at], &material, &object, to_world);
    }
    const ff_stage stage = stage_of(items, FF_COUNT(items));
    drawing expected;
    draw(&expected, &stage, &frustum, EVERY_FRAGMENT, (int[2]){6, 6});
    ck_assert_uint_gt(keep_nearest(&expected), WIDTH * HEIGHT / 4);
    for (size_t at = 0; at < 2 * FF_COUNT(TILE_BITS); at++) {
        drawing found;
        draw(&found, &stage, &frustum, at % 2 ? DEPTHS_ALONE : DEPTHS_AND_NUMBERS,
             TILE_BITS[at / 2]);
        assert_same(found.target.depths, expected.target.depths, found.target.stride);
        if (found.target.numbers) {
            assert_same(found.target.numbers, expected.target.numbers, found.target.stride);
        }
        drawing_free(&found);
    }
    drawing_free(&expected);
    ff_arena_free(&arena);
}
END_TEST

static bool holds(ff_area area, int32_t place) {
    return column_of(place) >= area.left && column_of(place) < area.right &&
           row_of(place) >= area.top && row_of(place) < area.bottom;
}

START_TEST(culling_to_an_area_keeps_all_that_shows_there) {
    uint64_t seed = _i;
    ff_arena arena = {0};
    const ff_frustum frustum = frustum_of(WIDTH, HEIGHT, _i % 2);
    const ff_material material = {.surface = FF_DEFAULT_SURFACE};
    const ff_object object = {0};
    const ff_mesh mesh = scattered_mesh(SCATTERS[0], &frustum, &FF_IDENTITY, &seed, &arena);
    const ff_item item = item_of(&mesh, &material, &object, FF_IDENTITY);
    const ff_stage stage = stage_of(&item, 1);
    drawing whole;
    draw(&whole, &stage, &frustum, EVERY_FRAGMENT, (int[2]){6, 6});
    const ff_area area = {37, 151, 120, 230};
    ff_visible part = {0};
    ck_assert(ff_find_visible(&part, &(ff_cull_query){&whole.geometry, &frustum, .area = area}));
    ck_assert_uint_lt(part.pieces.count, whole.visible.pieces.count);
    ff_area *kept = FF_NEW(&arena, ff_area, mesh.clusters.count);
    for (size_t at = 1; at < part.pieces.count; at++) {
        const ff_piece_of_item *piece = &part.pieces.items[at];
        kept[piece->cluster] = (ff_area){piece->left, piece->top, piece->right, piece->bottom};
    }
    for (size_t at = 0; at < whole.list.count; at++) {
        int32_t place = whole.list.places[at];
        uint32_t cluster =
            whole.visible.pieces.items[whole.list.numbers[at] >> FF_NUMBER_BITS].cluster;
        ff_assert_often(holds(kept[cluster], place) == holds(area, place), "cluster %u at (%d, %d)",
                        cluster, column_of(place), row_of(place));
    }
    ff_visible_free(&part);
    drawing_free(&whole);
    ff_arena_free(&arena);
}
END_TEST

void ff_test_tiles(TCase *tests) {
    tcase_add_loop_test(tests, culling_to_an_area_keeps_all_that_shows_there, 0, 2);
    tcase_add_loop_test(tests, any_tiles_give_the_nearest_of_all_fragments, 0, 4);
}
