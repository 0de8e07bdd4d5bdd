#include <stdlib.h>

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/base/map.h"
#include "tests/unit/unit.h"

START_TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 300 };
    static int values[KEYS];
    int *expected[KEYS] = {0};
    ff_map map = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        uint32_t key = ff_random(&seed) % KEYS;
        ck_assert_ptr_eq(ff_map_get(&map, &key, sizeof key), expected[key]);
        if (ff_random(&seed) % 2) {
            expected[key] = &values[ff_random(&seed) % KEYS];
            ck_assert(ff_map_put(&map, &key, sizeof key, expected[key]));
        } else {
            ck_assert_ptr_eq(ff_map_remove(&map, &key, sizeof key), expected[key]);
            expected[key] = NULL;
        }
    }
    size_t seen = 0;
    for (size_t cursor = 0; ff_map_next(&map, &cursor);) {
        seen++;
    }
    ck_assert_uint_eq(seen, map.count);
    ff_map_free(&map);
}
END_TEST

START_TEST(an_arena_keeps_to_its_budget) {
    ff_arena arena = {.budget = 4096};
    ck_assert_ptr_nonnull(ff_arena_array(&arena, 0, 8));
    ck_assert_ptr_nonnull(ff_arena_array(&arena, 100, 8));
    ck_assert_ptr_null(ff_arena_array(&arena, 1000, 8));
    ck_assert_ptr_null(ff_arena_array(&arena, SIZE_MAX / 4, 8));
    ck_assert_str_eq(ff_arena_printf(&arena, "%s%d", "n", 7), "n7");
    ff_arena_free(&arena);
}
END_TEST

START_TEST(a_buffer_holds_long_formatted_text) {
    ff_buffer buffer = {0};
    ff_buffer_append_text(&buffer, "a");
    ff_buffer_printf(&buffer, "%1000d", 5);
    ck_assert_uint_eq(buffer.size, 1001);
    ck_assert_str_eq((char *)buffer.data + 999, " 5");
    ck_assert_ptr_null(ff_buffer_extend(&buffer, SIZE_MAX - 1));
    ck_assert(buffer.failed);
    ff_buffer_free(&buffer);
}
END_TEST

START_TEST(an_error_builds_its_pointer_and_stays_utf8) {
    ff_error error;
    ff_error_set(&error, FF_ERR_INVALID_VALUE, "bad %s", "caf\xc3\xa9 \xff");
    ff_error_prefix(&error, "%s", "a/b~c");
    ff_error_prefix(&error, "nodes");
    ck_assert_str_eq(error.pointer, "/nodes/a~1b~0c");
    ck_assert_str_eq(error.detail, "bad caf\xc3\xa9 ?");
    ck_assert_int_eq(ff_code_status(error.code), 422);
}
END_TEST

void ff_test_containers(TCase *tests) {
    tcase_add_test(tests, a_map_agrees_with_an_array);
    tcase_add_test(tests, an_arena_keeps_to_its_budget);
    tcase_add_test(tests, a_buffer_holds_long_formatted_text);
    tcase_add_test(tests, an_error_builds_its_pointer_and_stays_utf8);
}
