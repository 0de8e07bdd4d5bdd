#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "renderer/cpu/threads/threads.h"
#include "tests/unit/unit.h"

enum { MOST_TASKS = 300, MOST_USED = 9 };

typedef struct {
    uint32_t limit;
    atomic_uint calls[MOST_TASKS];
    atomic_bool busy[MOST_USED];
    atomic_uint faults; // calls on a thread beyond the limit, or on one that is in use
} tally;

static void count_call(void *context, size_t index, uint32_t thread) {
    tally *self = context;
    if (thread >= self->limit || atomic_exchange(&self->busy[thread], true)) {
        self->faults++;
        return;
    }
    if (index % 64 == 1) {
        sched_yield();
    }
    self->calls[index]++;
    self->busy[thread] = false;
}

START_TEST(each_index_is_run_once_on_a_thread_of_its_own) {
    uint64_t seed = 1;
    ff_threads *threads = ff_threads_create();
    for (int pass = 0; pass < 200; pass++) {
        tally counts = {1 + ff_random(&seed) % MOST_USED};
        const size_t count = ff_random(&seed) % (pass % 2 ? MOST_TASKS : 4);
        ff_threads_run(threads, counts.limit, count, count_call, &counts);
        ff_assert_often(counts.faults == 0, "pass %d shares a thread's number", pass);
        for (size_t at = 0; at < MOST_TASKS; at++) {
            ff_assert_often(counts.calls[at] == (at < count), "pass %d, index %zu", pass, at);
        }
    }
    ff_threads_destroy(&threads);
    ck_assert_ptr_null(threads);
}
END_TEST

static void wait_for_all(void *context, size_t index, uint32_t thread) {
    (void)index;
    atomic_uint *arrived = context;
    *arrived |= 1U << thread;
    while (*arrived != (1U << MOST_USED) - 1) {
        sched_yield();
    }
}

START_TEST(as_many_threads_as_the_limit_work_at_once) {
    ff_threads *threads = ff_threads_create();
    atomic_uint arrived = 0;
    ff_threads_run(threads, MOST_USED, MOST_USED, wait_for_all, &arrived);
    ck_assert_uint_eq(arrived, (1U << MOST_USED) - 1);
    ff_threads_destroy(&threads);
}
END_TEST

void ff_test_threads(TCase *tests) {
    tcase_add_test(tests, each_index_is_run_once_on_a_thread_of_its_own);
    tcase_add_test(tests, as_many_threads_as_the_limit_work_at_once);
}
