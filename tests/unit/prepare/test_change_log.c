// The log holds every place where a shadow may have changed, and no other.
#include <string.h>

#include "tests/unit/prepare/crowd.h"

enum { ITEMS = 60, STEPS = 200 };

static crowd items;
static uint64_t seen;

static ff_changes catch_up(void) {
    ck_assert(ff_prepare(&items.prepared, &items.stage) && ff_prepare_casters(&items.prepared));
    return ff_changes_since(&items.prepared.changes, &seen);
}

static void set_up(void) {
    crowd_start(&items, ITEMS, 1);
    seen = 0;
    catch_up();
}

static void tear_down(void) {
    crowd_free(&items);
}

static bool holds(const ff_changes *changes, const ff_box *box) {
    for (size_t at = 0; at < changes->boxes.count; at++) {
        if (ff_length(ff_subtract(changes->boxes.items[at].min, box->min)) == 0 &&
            ff_length(ff_subtract(changes->boxes.items[at].max, box->max)) == 0) {
            return true;
        }
    }
    return false;
}

// The changes are the boxes of those among these items that cast shadows.
static void assert_changes(const ff_item *changed, size_t count) {
    const ff_changes changes = catch_up();
    size_t casters = 0;
    for (const ff_item *item = changed; item < changed + count; item++) {
        ck_assert(!casts_shadow(item) || holds(&changes, &item->bounds));
        casters += casts_shadow(item);
    }
    ck_assert(!changes.everywhere);
    ck_assert_uint_eq(changes.boxes.count, casters);
}

static uint32_t any_item(void) {
    return ff_random(&items.seed) % items.items.count;
}

static uint32_t any_caster(void) {
    uint32_t at = any_item();
    return casts_shadow(&items.items.items[at]) ? at : any_caster();
}

START_TEST(a_new_reader_is_told_of_every_caster) {
    seen = 0;
    assert_changes(items.items.items, ITEMS);
}
END_TEST

START_TEST(still_casters_are_no_change_even_in_a_new_makeup) {
    assert_changes(items.items.items, 0);
    crowd_restage(&items);
    assert_changes(items.items.items, 0);
}
END_TEST

START_TEST(a_caster_changes_where_it_was_and_where_it_is) {
    for (int step = 0; step < STEPS; step++) {
        const uint32_t at = any_item();
        ff_item both[2] = {items.items.items[at]};
        crowd_move(&items, at, 1);
        both[1] = items.items.items[at];
        if (step % 3 == 0) {
            crowd_restage(&items);
        }
        assert_changes(both, 2);
    }
}
END_TEST

START_TEST(a_caster_that_comes_or_goes_changes_its_own_place) {
    for (int step = 0; step < STEPS; step++) {
        const uint32_t at = any_item();
        if (ff_random(&items.seed) % 2) {
            crowd_insert(&items, at);
            assert_changes(&items.items.items[at], 1);
        } else {
            const ff_item removed = items.items.items[at];
            crowd_remove(&items, at);
            assert_changes(&removed, 1);
        }
    }
}
END_TEST

START_TEST(several_changes_at_once_are_all_covered) {
    for (int step = 0; step < STEPS; step++) {
        const uint32_t gone = any_caster();
        const ff_box removed = items.items.items[gone].bounds;
        crowd_remove(&items, gone);
        const uint32_t moved = any_caster();
        const ff_box before = items.items.items[moved].bounds;
        crowd_move(&items, moved, 1);
        const ff_box after = items.items.items[moved].bounds;
        uint32_t added;
        do {
            added = any_item();
            crowd_insert(&items, added);
        } while (!casts_shadow(&items.items.items[added]));
        const ff_changes changes = catch_up();
        ck_assert(holds(&changes, &removed) && holds(&changes, &before) &&
                  holds(&changes, &after) && holds(&changes, &items.items.items[added].bounds));
    }
}
END_TEST

START_TEST(another_mesh_at_the_same_address_is_a_change) {
    ff_prepared_forget(&items.prepared, &items.meshes[1]);
    const ff_changes changes = catch_up();
    for (const ff_item *item = items.items.items; item < items.items.items + ITEMS; item++) {
        ck_assert(holds(&changes, &item->bounds) ==
                  (casts_shadow(item) && item->mesh == &items.meshes[1]));
    }
}
END_TEST

START_TEST(only_a_reader_that_falls_far_behind_must_draw_everything) {
    uint64_t behind = seen;
    for (int step = 0; step < STEPS; step++) {
        ff_item both[2][ITEMS];
        memcpy(both[0], items.items.items, sizeof *both);
        crowd_move(&items, 0, ITEMS);
        memcpy(both[1], items.items.items, sizeof *both);
        assert_changes((const ff_item *)both, 2 * (size_t)ITEMS);
    }
    ck_assert(ff_changes_since(&items.prepared.changes, &behind).everywhere);
    ck_assert_uint_eq(behind, seen);
}
END_TEST

void ff_test_change_log(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_new_reader_is_told_of_every_caster);
    tcase_add_test(tests, still_casters_are_no_change_even_in_a_new_makeup);
    tcase_add_test(tests, a_caster_changes_where_it_was_and_where_it_is);
    tcase_add_test(tests, a_caster_that_comes_or_goes_changes_its_own_place);
    tcase_add_test(tests, several_changes_at_once_are_all_covered);
    tcase_add_test(tests, another_mesh_at_the_same_address_is_a_change);
    tcase_add_test(tests, only_a_reader_that_falls_far_behind_must_draw_everything);
}
