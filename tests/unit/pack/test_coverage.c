#include <stdlib.h>
#include <string.h>

#include "protocol/base/half.h"
#include "protocol/pack.h"
#include "tests/unit/unit.h"

static const uint32_t sizes[][2] = {{2, 2}, {7, 3}, {1, 37}, {64, 50}};
static ff_arena arena;

static void release(void) {
    ff_arena_free(&arena);
}

static const ff_texture *twin_of(ff_texture *texture) {
    ff_error error;
    ff_assert_ok(ff_texture_prepare(texture, &arena, &error) &&
                     ff_texture_add_coverage(texture, &arena, &error),
                 error);
    return texture->for_coverage;
}

START_TEST(an_opaque_texture_needs_no_twin) {
    uint8_t bytes[16];
    ff_texture texture = {FF_TEXELS_SRGBA8, 2, 2, .levels = {memset(bytes, UINT8_MAX, 16)}};
    ck_assert_ptr_null(twin_of(&texture));
}
END_TEST

START_TEST(no_level_has_the_colour_of_clear_texels) {
    static const uint8_t red[] = {200, 0, 0, 255};
    static const uint8_t clear_green[] = {0, 255, 0, 0};
    ff_texture texture = {FF_TEXELS_SRGBA8, sizes[_i][0], sizes[_i][1]};
    size_t count = (size_t)texture.width * texture.height;
    uint8_t *bytes = FF_NEW(&arena, uint8_t, 4 * count);
    for (size_t at = 0; at < count; at++) {
        memcpy(&bytes[4 * at], at % 900 == 1 ? red : clear_green, 4);
    }
    texture.levels[0] = bytes;
    const ff_texture *twin = twin_of(&texture);
    ck_assert_mem_eq(texture.levels[0], clear_green, 4);
    ck_assert_uint_eq(twin->level_count, texture.level_count);
    for (uint32_t level = 0; level < twin->level_count; level++) {
        const uint8_t *texels = twin->levels[level];
        const uint8_t *plain = texture.levels[level];
        count = (size_t)FF_MAX(twin->width >> level, 1) * FF_MAX(twin->height >> level, 1);
        for (size_t at = 0; at < 4 * count; at += 4) {
            ck_assert_mem_eq(&texels[at], red, 3);
            ck_assert_uint_eq(texels[at + 3], plain[at + 3]);
        }
    }
}
END_TEST

static int steps_between(int a, int b, int side) {
    return FF_MIN(abs(a - b), side - abs(a - b));
}

// Each covered texel's colour says where it is.
START_TEST(a_clear_texel_takes_its_nearest_neighbours_colour) {
    enum { WIDTH = 41, HEIGHT = 23, COVERED = 9 };
    uint8_t texels[HEIGHT][WIDTH][4] = {0};
    uint8_t covered[COVERED][4];
    uint64_t seed = _i + 1;
    for (int at = 0; at < COVERED; at++) {
        uint8_t x = ff_random(&seed) % WIDTH;
        uint8_t y = ff_random(&seed) % HEIGHT;
        memcpy(texels[y][x], memcpy(covered[at], (uint8_t[]){x, y, 9, 1}, 4), 4);
    }
    ff_texture texture = {FF_TEXELS_SRGBA8, WIDTH, HEIGHT, .levels = {texels}};
    const uint8_t *texel = twin_of(&texture)->levels[0];
    for (int place = 0; place < WIDTH * HEIGHT; place++, texel += 4) {
        int x = place % WIDTH;
        int y = place / WIDTH;
        int least = WIDTH + HEIGHT;
        for (int at = 0; at < COVERED; at++) {
            least = FF_MIN(least, steps_between(x, covered[at][0], WIDTH) +
                                      steps_between(y, covered[at][1], HEIGHT));
        }
        ck_assert_int_eq(texel[2], 9);
        ck_assert_int_eq(steps_between(x, texel[0], WIDTH) + steps_between(y, texel[1], HEIGHT),
                         least);
    }
}
END_TEST

START_TEST(a_neighbour_across_the_edge_loses_a_tie) {
    static const uint8_t texels[3][4] = {{0}, {10, 0, 0, 255}, {20, 0, 0, 255}};
    ff_texture texture = {FF_TEXELS_SRGBA8, 3, 1, .levels = {texels}};
    ck_assert_mem_eq(twin_of(&texture)->levels[0], ((uint8_t[]){10, 0, 0, 0}), 4);
}
END_TEST

// A quarter of the light is sRGB 137, and three quarters is 225.
START_TEST(colour_is_weighted_by_alpha) {
    static const uint8_t texels[2][4] = {{255, 0, 0, 60}, {0, 255, 0, 180}};
    ff_texture texture = {FF_TEXELS_SRGBA8, 2, 1, .levels = {texels}};
    const ff_texture *twin = twin_of(&texture);
    ck_assert_ptr_eq(twin->levels[0], texels);
    ck_assert_mem_eq(twin->levels[1], ((uint8_t[]){137, 225, 0, 120}), 4);
}
END_TEST

START_TEST(half_floats_are_weighted_and_spread) {
    static const float values[3][4] = {{1000, 0, 0, 0.75F}, {3000, 0, 0, 0.25F}, {9, 9, 9, 0}};
    uint16_t halves[12];
    for (size_t at = 0; at < FF_COUNT(halves); at++) {
        halves[at] = ff_float_to_half(values[at / 4][at % 4]);
    }
    ff_texture texture = {FF_TEXELS_RGBA16F, 3, 1, .levels = {halves}};
    const ff_texture *twin = twin_of(&texture);
    const uint16_t *spread = (const uint16_t *)twin->levels[0] + 8;
    ck_assert_mem_eq(spread, ((uint16_t[]){halves[4], 0, 0, 0}), 4 * sizeof *spread);
    ck_assert_float_eq(ff_half_to_float(*(const uint16_t *)twin->levels[1]), 1500);
}
END_TEST

void ff_test_coverage(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, an_opaque_texture_needs_no_twin);
    tcase_add_loop_test(tests, no_level_has_the_colour_of_clear_texels, 0, FF_COUNT(sizes));
    tcase_add_loop_test(tests, a_clear_texel_takes_its_nearest_neighbours_colour, 0, 8);
    tcase_add_test(tests, a_neighbour_across_the_edge_loses_a_tie);
    tcase_add_test(tests, colour_is_weighted_by_alpha);
    tcase_add_test(tests, half_floats_are_weighted_and_spread);
}
