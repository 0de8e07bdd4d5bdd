// Strict parsing, writing, and merge patches without alternatives.
#include <float.h>

#include "protocol/json/merge.h"
#include "tests/unit/document/documents.h"

// The text lies in an allocation of exactly its size, with no NUL.
static cJSON *parse_bytes(const void *text, size_t size, const ff_limits *bounds, ff_error *error) {
    uint8_t *copy = memcpy(malloc(size ? size : 1), text, size);
    cJSON *json = ff_json_parse((ff_bytes){copy, size}, bounds, error);
    free(copy);
    return json;
}

static cJSON *parse(const char *written, const ff_limits *bounds, ff_error *error) {
    char *text = with_double_quotes(written);
    cJSON *json = parse_bytes(text, strlen(text), bounds, error);
    free(text);
    return json;
}

static void assert_json_is(const cJSON *json, const char *expected) {
    ff_buffer written = {0};
    ff_json_value(&(ff_json_writer){&written}, NULL, json);
    assert_written(&written, expected);
}

START_TEST(sound_text_is_written_back_compactly) {
    static const char *const rows[][2] = {
        {"\xEF\xBB\xBF{ 'a' :\r\n\t[1, 2.50, -3e2] }\r\n", "{'a':[1,2.5,-300]}"},
        {"\xEF\xBB\xBF"
         "7",
         "7"},
        {"[true,false,null,{},[],'']", "[true,false,null,{},[],'']"},
        {"'\\u00e9\\ud83d\\ude00 \\/ \\\\ \\' \\n \\t'", "'é😀 / \\\\ \\' \\n \\u0009'"},
        {"{'a':{'a':1},'A':2,'':3}", "{'a':{'a':1},'A':2,'':3}"},
        {"[1,18446744073709551615,0.5,-9007199254740993]",
         "[1,18446744073709551615,0.5,-9007199254740993]"},
        {"[-0.0,0,1e-999]", "[-0.0,0,0]"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_error error;
        cJSON *json = parse(rows[at][0], &limits, &error);
        ff_assert_ok(json, error);
        assert_json_is(json, rows[at][1]);
        cJSON_Delete(json);
    }
}
END_TEST

START_TEST(bad_syntax_is_refused_with_its_place) {
    static const char *const rows[][2] = {
        {"", "ends too soon"},
        {" \n", "ends too soon"},
        {"{'a':[1", "ends too soon"},
        {"{'é':1,\r\n 'b':2,\r\n}", "line 3, column 1: a trailing comma"},
        {"{'é':NaN}", "line 1, column 6: expected a string"},
        {"[-Infinity]", "malformed number"},
        {"[01]", "malformed number"},
        {"[1.]", "malformed number"},
        {"[1e]", "malformed number"},
        {"[+1]", "expected"},
        {"[.5]", "expected"},
        {"{a:1}", "double quotes"},
        {"{} // note", "column 4"},
        {"{}{}", "more text follows"},
        {"1 2", "more text follows"},
        {"{}]", "nothing to close"},
        {"[1 2]", "missing or stray comma"},
        {"[1}", "missing or stray comma"},
        {"{'a'}", "missing or stray comma"},
        {"'C:\\path'", "write a backslash"},
        {"'a\nb'", "line break"},
        {"'a", "never closed"},
        {"'a\\u0000b'", "\\u0000"},
        {"'\\u12'", "four hex digits"},
        {"'\\ud800'", "bad escape"},
        {"'\\udc00'", "bad escape"},
        {"'caf\xE9'", "column 5: the text is not UTF-8"},
        {"'\xC0\xAF'", "not UTF-8"},
        {"'\xED\xA0\x80'", "not UTF-8"},
        {"\xFF\xFE{}", "not UTF-8"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_error error;
        ck_assert_msg(!parse(rows[at][0], &limits, &error), "accepted: %s", rows[at][0]);
        assert_error(&error, FF_ERR_INVALID_JSON, "", rows[at][1]);
    }
}
END_TEST

START_TEST(every_truncation_is_refused) {
    static const char text[] = "{\"a\":[-1.5e+3,true,null],\"\\u00e9\\n\":\"é\",\"c\":{}}";
    for (size_t size = 0; size < sizeof text; size++) {
        ff_error error;
        cJSON *json = parse_bytes(text, size, &limits, &error);
        ck_assert(size == strlen(text) ? json != NULL : !json && error.code == FF_ERR_INVALID_JSON);
        cJSON_Delete(json);
    }
    ff_error error;
    ck_assert_ptr_null(parse_bytes("{}\0", 3, &limits, &error));
}
END_TEST

START_TEST(repeats_and_infinities_are_refused_with_a_pointer) {
    ff_error error;
    ck_assert_ptr_null(parse("{'a/~':[0,{'x':1,'\\u0078':2}]}", &limits, &error));
    assert_error(&error, FF_ERR_REPEATED_FIELD, "/a~1~0/1/x", "'x' is given twice");
    ck_assert_ptr_null(parse("{'p':[0,-1e999]}", &limits, &error));
    assert_error(&error, FF_ERR_INVALID_VALUE, "/p/1", "too large");

    ff_buffer text = {0};
    for (int count = 1; count < 40; count++) {
        ff_buffer_printf(&text, "%c'k%d':0", count == 1 ? '{' : ',', count);
        size_t open = text.size;
        ff_buffer_append_text(&text, ",'k1':0}");
        ck_assert_ptr_null(parse((char *)text.data, &limits, &error));
        assert_error(&error, FF_ERR_REPEATED_FIELD, "/k1", "twice");
        ff_buffer_truncate(&text, open);
    }
    ff_buffer_free(&text);
}
END_TEST

START_TEST(each_limit_allows_its_own_value_and_no_more) {
    static const char text[] = "{'a':[[1,'[[[,,,'],{'b':null}],'c':'d'}";
    const ff_limits exact = {.json_bytes = strlen(text), .json_depth = 3, .json_values = 8};
    ff_error error;
    cJSON *json = parse(text, &exact, &error);
    ff_assert_ok(json, error);
    cJSON_Delete(json);

    ff_limits lower[] = {exact, exact, exact};
    lower[0].json_bytes--;
    lower[1].json_depth--;
    lower[2].json_values--;
    ck_assert_ptr_null(parse(text, &lower[0], &error));
    assert_error(&error, FF_ERR_TOO_LARGE, "", "bytes");
    ck_assert_ptr_null(parse(text, &lower[1], &error));
    assert_error(&error, FF_ERR_OVER_LIMIT, "", "more than 2 levels");
    ck_assert_ptr_null(parse(text, &lower[2], &error));
    assert_error(&error, FF_ERR_OVER_LIMIT, "", "more than 7 values");
}
END_TEST

static void *fail_the_test(size_t size) {
    ck_abort_msg("%zu bytes were spent on a tree", size);
    return NULL;
}

START_TEST(text_past_a_default_limit_costs_no_tree) {
    size_t size = 2 * limits.json_values + 1;
    char *text = malloc(size);
    for (size_t at = 0; at < size; at++) {
        text[at] = at % 2 ? '0' : ',';
    }
    text[0] = '[';
    text[size - 1] = ']';
    cJSON_InitHooks(&(cJSON_Hooks){fail_the_test, free});
    ff_error error;
    ck_assert_ptr_null(ff_json_parse((ff_bytes){(uint8_t *)text, size}, &limits, &error));
    assert_error(&error, FF_ERR_OVER_LIMIT, "", "8000000 values");
    ck_assert_ptr_null(ff_json_parse((ff_bytes){memset(text, '[', size), size}, &limits, &error));
    assert_error(&error, FF_ERR_OVER_LIMIT, "", "64 levels");
    cJSON_InitHooks(NULL);
    free(text);
}
END_TEST

static double random_double(uint64_t *seed) {
    uint64_t bits = (uint64_t)ff_random(seed) << 32;
    bits |= ff_random(seed);
    double any;
    memcpy(&any, &bits, sizeof any);
    switch (ff_random(seed) % 4) {
    case 0:
        return isfinite(any) ? any : 0;
    case 1:
        return ff_random_between(seed, -1e7, 1e7);
    case 2:
        return (float)ff_random_between(seed, -1, 1);
    default:
        return (int32_t)bits / pow(10, ff_random(seed) % 12);
    }
}

START_TEST(doubles_survive_a_round_trip) {
    enum { COUNT = 20000 };
    static double values[COUNT] = {DBL_MAX, DBL_MIN,    DBL_TRUE_MIN, 0.1 + 0.2,
                                   1e15,    1e15 - 0.5, 0x1p53,       -5000000.123456789};
    uint64_t seed = 1;
    for (size_t at = 8; at < COUNT; at++) {
        values[at] = random_double(&seed);
    }
    ff_buffer text = {0};
    ff_json_numbers(&(ff_json_writer){&text}, NULL, values, COUNT);
    ff_error error;
    cJSON *json = ff_json_parse(ff_buffer_bytes(&text), &limits, &error);
    ff_assert_ok(json, error);
    const double *expected = values;
    FF_JSON_EACH(item, json) {
        if (item->valuedouble != *expected++) {
            ck_abort_msg("%.17g came back as %.17g", expected[-1], item->valuedouble);
        }
    }
    ck_assert_ptr_eq(expected, values + COUNT);
    cJSON_Delete(json);
    ff_buffer_free(&text);
}
END_TEST

START_TEST(the_writer_gives_short_numbers_and_sound_text) {
    ff_buffer text = {0};
    ff_json_writer json = {&text};
    ff_json_begin_array(&json, NULL);
    ff_json_numbers(&json, NULL, (double[]){0.1, -0.001, 319.5, 1e21, NAN, -INFINITY}, 6);
    ff_json_float(&json, NULL, 0.3F);
    ff_json_integer(&json, NULL, INT64_MIN);
    ff_json_string(&json, NULL, "a\xFF\x1B");
    ff_json_string(&json, NULL, NULL);
    ff_json_end_array(&json);
    assert_written(&text, "[[0.1,-0.001,319.5,1e+21,null,null],0.3,-9223372036854775808,"
                          "'a\xEF\xBF\xBD\\u001b',null]");
}
END_TEST

START_TEST(merging_follows_rfc_7396_and_keeps_the_order) {
    static const char *const rows[][3] = {
        {"{'x':1,'y':2}", "{'z':3,'x':4}", "{'x':4,'y':2,'z':3}"},
        {"{'x':1,'y':2}", "{'x':null,'w':null}", "{'y':2}"},
        {"{'x':{'p':1,'q':2}}", "{'x':{'q':null,'r':3}}", "{'x':{'p':1,'r':3}}"},
        {"{'x':[1,2]}", "{'x':[{'p':null}]}", "{'x':[{'p':null}]}"},
        {"{'x':5}", "{'x':{'p':{'q':null}}}", "{'x':{'p':{}}}"},
        {"{'x':null}", "{}", "{'x':null}"},
        {"[1]", "{'x':1}", "{'x':1}"},
        {"{'x':1}", "'word'", "'word'"},
        {"{'q':0,'z':0,'a':0}",
         "{'a':1,'b':1,'c':1,'d':1,'e':1,'f':1,'g':1,'h':1,'i':1,'j':1,'k':1,'l':1,'m':1,'n':1,"
         "'o':1,'p':null,'q':null}",
         "{'z':0,'a':1,'b':1,'c':1,'d':1,'e':1,'f':1,'g':1,'h':1,'i':1,'j':1,'k':1,'l':1,'m':1,"
         "'n':1,'o':1}"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_arena arena = {0};
        cJSON *target = json_of("%s", rows[at][0]);
        cJSON *patch = json_of("%s", rows[at][1]);
        assert_json_is(ff_json_merge(&arena, target, patch, NULL, NULL), rows[at][2]);
        assert_json_is(target, rows[at][0]);
        assert_json_is(patch, rows[at][1]);
        cJSON_Delete(target);
        cJSON_Delete(patch);
        ff_arena_free(&arena);
    }
}
END_TEST

void ff_test_json(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, sound_text_is_written_back_compactly);
    tcase_add_test(tests, bad_syntax_is_refused_with_its_place);
    tcase_add_test(tests, every_truncation_is_refused);
    tcase_add_test(tests, repeats_and_infinities_are_refused_with_a_pointer);
    tcase_add_test(tests, each_limit_allows_its_own_value_and_no_more);
    tcase_add_test(tests, text_past_a_default_limit_costs_no_tree);
    tcase_add_test(tests, doubles_survive_a_round_trip);
    tcase_add_test(tests, the_writer_gives_short_numbers_and_sound_text);
    tcase_add_test(tests, merging_follows_rfc_7396_and_keeps_the_order);
}
