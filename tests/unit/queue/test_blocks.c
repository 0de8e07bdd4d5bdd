#include <unistd.h>

#include "server/queue/blocks.h"
#include "tests/unit/unit.h"

enum { MIB = 1 << 20 };

static ff_block *acquire(ff_block_pool *pool, size_t size) {
    ff_error error;
    ff_block *block = ff_block_acquire(pool, size, &error);
    ff_assert_ok(block, error);
    ck_assert_uint_ge(block->size, size);
    return block;
}

START_TEST(a_released_block_serves_the_next_slice_of_about_its_size) {
    uint64_t mapped = 0;
    ff_block_pool pool = {&mapped, 64 * MIB};
    ff_block *block = acquire(&pool, MIB);
    ck_assert_int_eq(ftruncate(block->descriptor, 0), -1);
    block->memory[MIB - 1] = 7;
    ff_block_release(&block);
    ff_block *small = acquire(&pool, 100);
    block = acquire(&pool, MIB * 3 / 4);
    ck_assert_uint_eq(block->memory[MIB - 1], 7);
    ck_assert_uint_ne(block->id, small->id);
    ck_assert_uint_eq(mapped, MIB + small->size);
    ff_block_release(&block);
    ff_block_release(&small);
    ff_block_pool_reset(&pool);
    ck_assert_uint_eq(mapped, 0);
}
END_TEST

START_TEST(spares_stay_within_their_budget_and_the_worker_is_told) {
    uint64_t mapped = 0;
    ff_block_pool pool = {&mapped, 2 * MIB};
    ff_block *blocks[5];
    for (size_t index = 0; index < FF_COUNT(blocks); index++) {
        blocks[index] = acquire(&pool, MIB);
    }
    for (size_t index = 0; index < FF_COUNT(blocks); index++) {
        ff_block_release(&blocks[index]);
        ck_assert((pool.notices.size > 0) == (index >= 2));
    }
    ck_assert_uint_eq(mapped, 2 * MIB);
    ff_block_pool_reset(&pool);
}
END_TEST

START_TEST(a_block_in_use_outlives_its_worker) {
    uint64_t mapped = 0;
    ff_block_pool pool = {&mapped, 64 * MIB};
    ff_block *block = acquire(&pool, MIB);
    block->memory[0] = 9;
    ff_block_pool_reset(&pool);
    ck_assert_uint_eq(block->memory[0], 9);
    ff_block_release(&block);
    ck_assert_uint_eq(mapped, 0);
}
END_TEST

void ff_test_blocks(TCase *tests) {
    tcase_add_test(tests, a_released_block_serves_the_next_slice_of_about_its_size);
    tcase_add_test(tests, spares_stay_within_their_budget_and_the_worker_is_told);
    tcase_add_test(tests, a_block_in_use_outlives_its_worker);
}
