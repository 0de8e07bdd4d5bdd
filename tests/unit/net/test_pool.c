#include "server/api/pool.h"
#include "tests/unit/unit.h"

enum { STUCK_TASKS = 100 };

static void wait_for_gate(void *gate) {
    uv_sem_wait(gate);
}

static void open_gate(void *gate) {
    for (int i = 0; i < STUCK_TASKS; i++) {
        uv_sem_post(gate);
    }
}

// With shared threads, the task that opens the gate would never get its turn.
START_TEST(a_full_lane_holds_up_no_other) {
    uv_loop_t loop;
    uv_sem_t gate;
    uv_loop_init(&loop);
    uv_sem_init(&gate, 0);
    ff_pool *pool = ff_pool_create(&loop, &(ff_error){0});
    for (int i = 0; i < STUCK_TASKS; i++) {
        ff_pool_detach(pool, FF_LANE_IMPORT, wait_for_gate, &gate);
    }
    ck_assert_uint_eq(ff_pool_backlog(pool, FF_LANE_IMPORT), STUCK_TASKS);
    ff_pool_detach(pool, FF_LANE_QUICK, open_gate, &gate);
    while (ff_pool_backlog(pool, FF_LANE_IMPORT) + ff_pool_backlog(pool, FF_LANE_QUICK) > 0) {
        uv_run(&loop, UV_RUN_ONCE);
    }
    ff_pool_destroy(&pool);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    uv_sem_destroy(&gate);
}
END_TEST

void ff_test_pool(TCase *tests) {
    tcase_add_test(tests, a_full_lane_holds_up_no_other);
}
