// What holds for every field of every table, found by walking the tables.
#include <ctype.h>

#include "tests/unit/document/documents.h"

typedef void field_check(const ff_type *table, const ff_field *field);

static size_t walk(const ff_type *type, field_check *check) {
    size_t visited = type->item ? walk(type->item, check) : 0;
    for (size_t at = 0; type->fields && at < type->count; at++) {
        if (type->kind == FF_TYPE_STRUCT) {
            check(type, &type->fields[at]);
            visited++;
        }
        visited += walk(type->fields[at].type, check);
    }
    return visited;
}

static void check_every_field(field_check *check) {
    ck_assert_uint_gt(walk(&ff_stream_type, check), 200);
}

// Reads one member, without the checks that concern the whole object.
static bool read_member(const ff_type *table, const char *key, const char *value, ff_error *error) {
    ff_type plain = *table;
    plain.finish = NULL;
    ff_arena arena = {0};
    cJSON *json = json_of("{'%s':%s}", key, value);
    bool sound = ff_read(&(ff_reader){&arena, error}, &plain, json,
                         ff_arena_array(&arena, 1, table->size)) ||
                 error->code == FF_ERR_MISSING_FIELD;
    cJSON_Delete(json);
    ff_arena_free(&arena);
    return sound;
}

static void check_hint(const ff_type *table, const ff_field *field) {
    ff_arena arena = {0};
    const char *key = field->key;
    const char *slips[] = {ff_arena_printf(&arena, "%c%s", *key, key),
                           ff_arena_printf(&arena, "%c%c%s", *key, toupper(key[1]), key + 2),
                           ff_arena_printf(&arena, "%c%c%s", key[1], *key, key + 2)};
    for (size_t at = 0; at < FF_COUNT(slips); at++) {
        ff_error error;
        ck_assert(!read_member(table, slips[at], "null", &error));
        assert_error(&error, FF_ERR_UNKNOWN_FIELD, ff_arena_printf(&arena, "/%s", slips[at]),
                     ff_arena_printf(&arena, "known one is '%s'", key));
    }
    ff_arena_free(&arena);
}

START_TEST(a_slip_in_any_name_is_answered_with_that_name) {
    check_every_field(check_hint);
}
END_TEST

static void assert_blamed(const ff_type *table, const ff_field *field, const char *value) {
    ff_error error;
    char pointer[FF_POINTER_SIZE];
    snprintf(pointer, sizeof pointer, "/%s", field->key);
    ck_assert_msg(!read_member(table, field->key, value, &error), "%s took %s", pointer, value);
    assert_error(&error, FF_ERR_INVALID_VALUE, pointer, field->key);
}

static void check_sort(const ff_type *table, const ff_field *field) {
    ff_error error;
    if (field->type != &ff_any_type) {
        assert_blamed(table, field, read_member(table, field->key, "true", &error) ? "1" : "true");
    }
}

START_TEST(a_value_of_the_wrong_sort_is_blamed_on_its_field) {
    check_every_field(check_sort);
}
END_TEST

static void check_bound(const ff_type *table, const ff_field *field, double bound, bool open,
                        double outwards) {
    char number[32];
    ff_error error;
    if (!isfinite(bound)) {
        return;
    }
    snprintf(number, sizeof number, "%.17g", open ? bound : nextafter(bound, outwards));
    assert_blamed(table, field, number);
    snprintf(number, sizeof number, "%.17g", open ? bound - copysign(1e-3, outwards) : bound);
    ff_assert_ok(read_member(table, field->key, number, &error), error);
}

static void check_range(const ff_type *table, const ff_field *field) {
    const ff_type *type = field->type;
    if (type->ranged && !type->item) {
        check_bound(table, field, type->min, type->above, -INFINITY);
        check_bound(table, field, type->max, type->below, INFINITY);
    }
}

START_TEST(every_range_ends_exactly_at_its_bounds) {
    check_every_field(check_range);
}
END_TEST

static void check_place(const ff_type *table, const ff_field *field) {
    ck_assert_uint_le(field->offset + ff_type_size(field->type), table->size);
    ck_assert_uint_le(field->given, table->size);
    for (const ff_field *other = table->fields; other < field; other++) {
        ck_assert_msg(other->offset != field->offset || field->type->kind == FF_TYPE_EITHER ||
                          ff_forms_exclude(other->forms, field->forms),
                      "%s overwrites %s", field->key, other->key);
    }
}

START_TEST(only_alternatives_share_a_place_in_their_struct) {
    check_every_field(check_place);
}
END_TEST

void ff_test_tables(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, a_slip_in_any_name_is_answered_with_that_name);
    tcase_add_test(tests, a_value_of_the_wrong_sort_is_blamed_on_its_field);
    tcase_add_test(tests, every_range_ends_exactly_at_its_bounds);
    tcase_add_test(tests, only_alternatives_share_a_place_in_their_struct);
}
