#include <stdlib.h>
#include <string.h>

#include "protocol/text/layout.h"
#include "protocol/text/text.h"
#include "tests/unit/unit.h"

static ff_arena arena;

static void free_arena(void) {
    ff_arena_free(&arena);
}

static ff_text_layout lay_out(const char *text) {
    ff_font font;
    ff_text_layout layout;
    ff_error error;
    ff_assert_ok(ff_font_open(ff_text_default_font(), &font, &error), error);
    ff_assert_ok(ff_text_lay_out(&font, text, &layout, &error), error);
    ff_font_close(&font);
    ff_placed_glyph *glyphs = layout.glyphs.items;
    layout.glyphs.items = ff_arena_copy(&arena, glyphs, layout.glyphs.count * sizeof *glyphs);
    free(glyphs);
    return layout;
}

static uint32_t glyph_of(const char *text, size_t place) {
    return lay_out(text).glyphs.items[place].glyph;
}

static ff_pack set(const char *text) {
    ff_pack pack;
    ff_error error;
    ff_assert_ok(ff_text_set(ff_text_default_font(), text, FF_FINEST_TEXT, &arena, &pack, &error),
                 error);
    return pack;
}

START_TEST(pairs_are_kerned_and_accents_composed) {
    ck_assert_int_lt(lay_out("AV").width, lay_out("A").width + lay_out("V").width);
    ck_assert_uint_eq(glyph_of("e\u0301", 0), glyph_of("\u00e9", 0));
}
END_TEST

START_TEST(hebrew_runs_right_to_left_within_latin_and_arabic_joins) {
    ck_assert_uint_eq(glyph_of("a \u05d0\u05d1", 0), glyph_of("a", 0));
    ck_assert_uint_eq(glyph_of("a \u05d0\u05d1", 2), glyph_of("\u05d1", 0));
    ck_assert_uint_ne(glyph_of("\u0628\u0628", 0), glyph_of("\u0628", 0));
}
END_TEST

START_TEST(every_line_ending_starts_one_line) {
    ff_text_layout plain = lay_out("a\nb\nc");
    ff_text_layout mixed = lay_out("a\r\nb\rc");
    ck_assert_int_eq(mixed.height, plain.height);
    ck_assert_uint_eq(mixed.glyphs.count, 3);
    ck_assert_int_gt(plain.height, 2 * lay_out("a").height);
    ck_assert_int_lt(mixed.glyphs.items[2].y, mixed.glyphs.items[1].y);
}
END_TEST

// U+25A0 is a filled square, whose side in this font is 1562 of the em's 2048 units.
START_TEST(ink_covers_its_true_area_and_stays_off_the_edge) {
    ff_pack pack = set("\u25a0");
    const ff_texture *texture = pack.textures.items;
    size_t count = (size_t)texture->width * texture->height;
    double ink = 0;
    for (size_t i = 0; i < count; i++) {
        bool edge = i < texture->width || i % texture->width == 0;
        const uint8_t *texel = ff_texel_at(texture, 0, i % texture->width, i / texture->width);
        ink += edge && texel[3] ? INFINITY : texel[3] / 255.0;
    }
    const ff_mesh *mesh = pack.meshes.items;
    ff_vec3 size = ff_subtract(ff_vec3_of(mesh->positions + 9), ff_vec3_of(mesh->positions));
    ck_assert_double_eq_tol(sqrt(ink / (double)count * size.x * size.y), 1562.0 / 2048, 0.005);
    ck_assert_double_eq(mesh->bounds.min.x, -mesh->bounds.max.x);
}
END_TEST

START_TEST(empty_text_has_no_mesh_and_a_missing_glyph_is_named) {
    ck_assert_uint_eq(set("").meshes.count, 0);
    ck_assert_uint_eq(set("caf\xc3\xa9 \xff").warnings.count, 0);
    ck_assert_ptr_nonnull(strstr(set("\u4e2d").warnings.items[0], "U+4E2D"));
}
END_TEST

START_TEST(text_too_large_for_a_texture_is_refused) {
    char text[2000] = {0};
    memset(text, 'W', sizeof text - 1);
    ff_pack pack;
    ff_error error;
    ck_assert(!ff_text_set(ff_text_default_font(), text, FF_FINEST_TEXT, &arena, &pack, &error));
    ck_assert_int_eq(error.code, FF_ERR_OVER_LIMIT);
}
END_TEST

void ff_test_setting(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, pairs_are_kerned_and_accents_composed);
    tcase_add_test(tests, hebrew_runs_right_to_left_within_latin_and_arabic_joins);
    tcase_add_test(tests, every_line_ending_starts_one_line);
    tcase_add_test(tests, ink_covers_its_true_area_and_stays_off_the_edge);
    tcase_add_test(tests, empty_text_has_no_mesh_and_a_missing_glyph_is_named);
    tcase_add_test(tests, text_too_large_for_a_texture_is_refused);
}
