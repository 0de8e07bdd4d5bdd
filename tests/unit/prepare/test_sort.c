#include <stdlib.h>

#include "renderer/prepare/sort.h"
#include "tests/unit/unit.h"

static const uint32_t COUNTS[] = {0, 1, 2, 47, 48, 49, 257, 70000};
// The bits that vary: digits that do not are passed over.
static const uint32_t MASKS[] = {0, 3, 0xFF00, 0x80000001, 0x01FF0100, UINT32_MAX};

START_TEST(keys_rise_and_equal_ones_keep_their_order) {
    uint64_t seed = _i;
    const uint32_t count = COUNTS[_i / FF_COUNT(MASKS)];
    uint32_t *keys = calloc(count + 1, sizeof *keys);
    ff_keyed_list list = {0};
    ck_assert(ff_array_reserve(&list, count + 1));
    for (uint32_t at = 0; at < count; at++) {
        keys[at] = (ff_random(&seed) & MASKS[_i % FF_COUNT(MASKS)]) ^ 0x12345678;
        list.items[list.count++] = (ff_keyed){keys[at], at};
    }
    ck_assert(ff_sort_keyed(&list));
    ck_assert_uint_eq(list.count, count);
    uint64_t least = 0;
    for (uint32_t at = 0; at < count; at++) {
        const ff_keyed item = list.items[at];
        const uint64_t both = (uint64_t)item.key << 32 | item.index;
        ff_assert_often(item.index < count && item.key == keys[item.index] && both >= least,
                        "place %u has item %u", at, item.index);
        least = both + 1;
    }
    free(list.items);
    free(keys);
}
END_TEST

void ff_test_sort(TCase *tests) {
    tcase_add_loop_test(tests, keys_rise_and_equal_ones_keep_their_order, 0,
                        FF_COUNT(COUNTS) * FF_COUNT(MASKS));
}
