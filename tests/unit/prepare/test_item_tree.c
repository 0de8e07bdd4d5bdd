// The item tree gives what a look at every item does, and looks at few.
#include <stdlib.h>
#include <string.h>

#include "tests/unit/prepare/crowd.h"

static const uint32_t COUNTS[] = {0, 1, 4, 5, 33, 1000};

static ff_item_query random_query(crowd *items, double far, double reach) {
    const bool orthographic = ff_random(&items->seed) % 2;
    const ff_frustum frustum = {40, 30, orthographic, 20, 20, 19.5, 14.5, 0.1, far};
    const ff_volume volume = ff_volume_of(&frustum, 0);
    const ff_affine to_camera = random_pose(&items->seed, reach, FF_VEC3(1, 1, 1));
    return (ff_item_query){&items->stage, &items->prepared.batches,
                           ff_volume_before(&volume, &to_camera, 0), ff_random(&items->seed) % 2};
}

// Returns how many items it found.
static size_t assert_finds_as_a_scan(crowd *items, const ff_item_query *query) {
    ff_keyed_list found = {0};
    ck_assert_uint_gt(ff_item_tree_find(&items->prepared.tree, query, &found), 0);
    bool *listed = calloc(items->items.count + 1, sizeof *listed);
    for (size_t at = 0; at < found.count; at++) {
        const ff_keyed item = found.items[at];
        ff_assert_often(item.key == query->batches->places.items[item.index].rank &&
                            (at == 0 || item.key > found.items[at - 1].key),
                        "item %u is out of order", item.index);
        listed[item.index] = true;
    }
    for (size_t at = 0; at < items->items.count; at++) {
        const ff_item *item = &items->items.items[at];
        bool wanted = (query->casters ? casts_shadow(item) : item->mesh->index_count > 0) &&
                      !ff_volume_excludes(&query->volume, item->bounds.min, item->bounds.max);
        ff_assert_often(listed[at] == wanted, "item %zu is %s", at, wanted ? "missing" : "extra");
    }
    free(listed);
    free(found.items);
    return found.count;
}

static void assert_same_box(ff_box found, ff_box expected) {
    ck_assert_mem_eq(&found, &expected, sizeof found);
}

static void assert_sums_up_as_a_scan(const crowd *items, uint32_t left_out) {
    ff_item_summary expected = {FF_EMPTY_BOX, FF_EMPTY_BOX};
    ff_box others = FF_EMPTY_BOX;
    for (uint32_t at = 0; at < items->items.count; at++) {
        const ff_item *item = &items->items.items[at];
        ff_box_add_box(&expected.bounds, &item->bounds);
        ff_box_add_box(&others, at == left_out ? &FF_EMPTY_BOX : &item->bounds);
        ff_box_add_box(&expected.casters, casts_shadow(item) ? &item->bounds : &FF_EMPTY_BOX);
        double size = ff_length(ff_subtract(item->bounds.max, item->bounds.min));
        if (casts_shadow(item) && size > expected.largest_size) {
            expected.largest_size = size;
            expected.largest = at;
        }
    }
    const ff_item_tree *tree = &items->prepared.tree;
    assert_same_box(ff_item_tree_root(tree)->bounds, expected.bounds);
    assert_same_box(ff_item_tree_root(tree)->casters, expected.casters);
    ck_assert_uint_eq(ff_item_tree_root(tree)->largest, expected.largest);
    assert_same_box(ff_item_tree_bounds_without(tree, &items->stage, left_out), others);
}

START_TEST(it_answers_as_a_scan_does_whatever_has_moved) {
    enum { STEPS = 120 };
    const uint32_t count = COUNTS[_i / 2];
    crowd items;
    crowd_start(&items, count, _i / 2);
    items.prepared.tree.unsearched = _i % 2;
    size_t found = 0;
    for (int step = 0; step < STEPS; step++) {
        ck_assert(ff_prepare(&items.prepared, &items.stage));
        const ff_item_query query = random_query(&items, step % 2 ? 5 : INFINITY, items.reach);
        found += assert_finds_as_a_scan(&items, &query);
        for (int move = 0; count > 0 && move <= step % 3; move++) {
            const uint32_t first = ff_random(&items.seed) % count;
            if (move == 0) {
                assert_sums_up_as_a_scan(&items, first);
            }
            crowd_move(&items, first, FF_MIN(count - first, 1U + step % 4));
        }
    }
    ck_assert_uint_ge(found, count);
    crowd_free(&items);
}
END_TEST

// Over many small volumes within the crowd.
static size_t boxes_tested(uint32_t count, uint32_t moves) {
    crowd items;
    crowd_start(&items, count, 1);
    ck_assert(ff_prepare(&items.prepared, &items.stage));
    for (uint32_t first = 0; first < moves; first += count / 16) {
        crowd_move(&items, first, count / 16);
        ck_assert(ff_prepare(&items.prepared, &items.stage));
    }
    ff_keyed_list found = {0};
    size_t tested = 0;
    for (int round = 0; round < 100; round++) {
        const ff_item_query query = random_query(&items, 2, items.reach / 2);
        tested += ff_item_tree_find(&items.prepared.tree, &query, &found);
    }
    free(found.items);
    crowd_free(&items);
    return tested;
}

START_TEST(a_small_volume_costs_little_more_among_64_times_the_items) {
    ck_assert_uint_lt(boxes_tested(65536, 0), 4 * boxes_tested(1024, 0));
}
END_TEST

START_TEST(it_is_tight_again_after_many_moves) {
    ck_assert_uint_lt(boxes_tested(16384, 5 * 1024), 2 * boxes_tested(16384, 0));
}
END_TEST

START_TEST(unsearched_it_gathers_what_moves_in_few_leaves) {
    enum { MOVERS = 20, APART = 211 };
    crowd items;
    crowd_start(&items, MOVERS * APART, 1);
    ff_item_tree *tree = &items.prepared.tree;
    tree->unsearched = true;
    for (int step = 0; step < 3; step++) {
        ck_assert(ff_prepare(&items.prepared, &items.stage));
        assert_sums_up_as_a_scan(&items, APART);
        for (uint32_t item = 0; item < MOVERS * APART; item += APART) {
            ck_assert(step == 0 || tree->leaf_of.items[item] < tree->leaves + MOVERS);
            crowd_move(&items, item, 1);
        }
    }
    crowd_free(&items);
}
END_TEST

void ff_test_item_tree(TCase *tests) {
    tcase_add_loop_test(tests, it_answers_as_a_scan_does_whatever_has_moved, 0,
                        2 * FF_COUNT(COUNTS));
    tcase_add_test(tests, a_small_volume_costs_little_more_among_64_times_the_items);
    tcase_add_test(tests, unsearched_it_gathers_what_moves_in_few_leaves);
    tcase_add_test(tests, it_is_tight_again_after_many_moves);
}
