#include <string.h>

#include "protocol/base/half.h"
#include "protocol/pack.h"
#include "tests/unit/unit.h"

static const uint32_t sizes[][3] = {{1, 1, 1}, {2, 2, 2}, {7, 3, 3}, {1, 37, 6}, {1030, 600, 11}};

static const void *last_level(ff_texture *texture, ff_arena *arena) {
    ff_error error;
    ff_assert_ok(ff_texture_prepare(texture, arena, &error), error);
    return texture->levels[texture->level_count - 1];
}

START_TEST(the_last_level_is_the_mean_at_any_size) {
    ff_arena arena = {0};
    ff_texture texture = {FF_TEXELS_RGBA8, sizes[_i][0], sizes[_i][1]};
    size_t count = (size_t)texture.width * texture.height;
    uint8_t *bytes = FF_NEW(&arena, uint8_t, 4 * count);
    double means[4] = {0};
    uint8_t least_alpha = UINT8_MAX;
    uint64_t seed = 3;
    for (size_t at = 0; at < 4 * count; at++) {
        bytes[at] = (uint8_t)(9 + ff_random(&seed) % 100 + 140 * at / (4 * count));
        means[at % 4] += (double)bytes[at] / (double)count;
        least_alpha = at % 4 == 3 ? FF_MIN(least_alpha, bytes[at]) : least_alpha;
    }
    texture.levels[0] = bytes;
    const uint8_t *last = last_level(&texture, &arena);
    ck_assert_uint_eq(texture.level_count, sizes[_i][2]);
    ck_assert_uint_eq(texture.least_alpha, least_alpha);
    for (int channel = 0; channel < 4; channel++) {
        ck_assert_double_eq_tol(last[channel], means[channel], 1.5);
    }
    ff_arena_free(&arena);
}
END_TEST

START_TEST(a_plain_srgb_texture_keeps_its_bytes) {
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        uint8_t bytes[6 * 6 * 4];
        ff_arena arena = {0};
        ff_texture texture = {FF_TEXELS_SRGBA8, 6, 6,
                              .levels = {memset(bytes, byte, sizeof bytes)}};
        ck_assert_mem_eq(last_level(&texture, &arena), bytes, 4);
        ff_arena_free(&arena);
    }
}
END_TEST

START_TEST(srgb_is_averaged_as_light_but_not_its_alpha) {
    uint8_t bytes[16] = {0};
    ff_arena arena = {0};
    ff_texture texture = {FF_TEXELS_SRGBA8, 2, 2, .levels = {memset(bytes, UINT8_MAX, 8)}};
    ck_assert_mem_eq(last_level(&texture, &arena), ((uint8_t[]){188, 188, 188, 128}), 4);
    ff_arena_free(&arena);
}
END_TEST

START_TEST(half_floats_keep_their_range) {
    uint16_t halves[8] = {ff_float_to_half(1000), [4] = ff_float_to_half(3000)};
    ff_arena arena = {0};
    ff_texture texture = {FF_TEXELS_RGBA16F, 2, 1, .levels = {halves}};
    ck_assert_float_eq(ff_half_to_float(*(const uint16_t *)last_level(&texture, &arena)), 2000);
    ff_arena_free(&arena);
}
END_TEST

START_TEST(strips_hold_each_texel_with_its_neighbours_and_give_the_rows_back) {
    enum { HEIGHT = 3, MOST = 256 };
    const size_t width = (size_t)_i;
    uint32_t rows[MOST];
    uint32_t strips[MOST];
    uint32_t back[MOST];
    for (uint32_t at = 0; at < MOST; at++) {
        rows[at] = at;
    }
    ff_rows_to_strips(rows, width, HEIGHT, 0, ff_strip_count(width), strips);
    for (size_t at = 0; at < width * HEIGHT; at++) {
        const size_t x = at % width;
        const size_t y = at / width;
        const uint32_t *own = strips + ff_place_in_strips(HEIGHT, x, y);
        ck_assert_uint_eq(own[0], at);
        ck_assert_uint_eq(own[FF_STRIP_ROW + 1], (y + 1) % HEIGHT * width + (x + 1) % width);
    }
    ff_strips_to_rows(strips, width, HEIGHT, 1, HEIGHT - 1, back);
    ck_assert_mem_eq(back, rows + width, (HEIGHT - 1) * width * sizeof *rows);
}
END_TEST

void ff_test_mips(TCase *tests) {
    tcase_add_loop_test(tests, strips_hold_each_texel_with_its_neighbours_and_give_the_rows_back, 1,
                        23);
    tcase_add_loop_test(tests, the_last_level_is_the_mean_at_any_size, 0, FF_COUNT(sizes));
    tcase_add_test(tests, a_plain_srgb_texture_keeps_its_bytes);
    tcase_add_test(tests, srgb_is_averaged_as_light_but_not_its_alpha);
    tcase_add_test(tests, half_floats_keep_their_range);
}
