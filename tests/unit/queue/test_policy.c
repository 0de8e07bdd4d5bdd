#include "protocol/base/maths.h"
#include "server/queue/policy.h"
#include "server/wire/message.h"
#include "tests/unit/unit.h"

enum { MIB = 1 << 20, CONNECTION_LIMIT = 64 * MIB, TOTAL_LIMIT = 1024 * MIB };

// Sends views to a connection that never reads, and returns how many went.
static uint32_t stall(ff_credit *credit, uint64_t view_size) {
    uint32_t views = 0;
    for (credit->connection_held = 0; ff_credit_admits(credit, view_size); views++) {
        credit->connection_held += view_size;
        credit->total_held += view_size;
    }
    return views;
}

START_TEST(one_connection_gets_its_limit_and_no_more) {
    ff_credit credit = {CONNECTION_LIMIT, TOTAL_LIMIT};
    ck_assert_uint_eq(ff_credit_room(&credit), CONNECTION_LIMIT);
    ck_assert_uint_eq(stall(&credit, MIB), 64);
    ck_assert_uint_eq(ff_credit_room(&credit), 0);
}
END_TEST

START_TEST(a_view_larger_than_every_limit_goes_alone) {
    ff_credit credit = {CONNECTION_LIMIT, TOTAL_LIMIT};
    ck_assert_uint_eq(stall(&credit, 2ULL * TOTAL_LIMIT), 1);
    ck_assert_uint_eq(stall(&credit, 2ULL * TOTAL_LIMIT), 0);
    ck_assert_uint_eq(stall(&credit, MIB), 1);
}
END_TEST

START_TEST(stalled_readers_stay_within_the_total_and_leave_room_for_a_newcomer) {
    ff_credit credit = {CONNECTION_LIMIT, TOTAL_LIMIT};
    uint32_t before = UINT32_MAX;
    for (int reader = 0; reader < 1000; reader++) {
        uint32_t views = stall(&credit, 8 * MIB);
        ck_assert_uint_le(views, before);
        ck_assert(views > 0 || reader > 40);
        before = views;
    }
    ck_assert_uint_le(credit.total_held, TOTAL_LIMIT);
    ck_assert_uint_eq(stall(&credit, MIB), 1);
}
END_TEST

START_TEST(a_slice_fills_its_time_and_leaves_work_for_other_workers) {
    ck_assert_uint_eq(ff_slice_length(0, 0.02, 1000, 2), 1);
    ck_assert_uint_eq(ff_slice_length(0.002, 0.02, 1000, 2), 10);
    ck_assert_uint_eq(ff_slice_length(3, 0.02, 1000, 2), 1);
    ck_assert_uint_eq(ff_slice_length(0.002, 0.02, 7, 2), 4);
    ck_assert_uint_eq(ff_slice_length(1e-12, 0.02, 100000, 2), FF_MAX_SLICE_VIEWS);
}
END_TEST

START_TEST(a_cost_falls_at_once_and_rises_by_halves) {
    ck_assert_double_eq(ff_revise_cost(0, 8), 8);
    ck_assert_double_eq(ff_revise_cost(8, 2), 2);
    ck_assert_double_eq(ff_revise_cost(2, 8), 5);
}
END_TEST

START_TEST(bulk_work_gets_a_fifth_of_the_time_beside_endless_streams) {
    static const double lengths[][2] = {{0.001, 0.02}, {0.05, 0.005}, {0.01, 2}};
    ff_share share = {0};
    ff_share_note_bulk(&share, 1000, false); // long before any stream
    double streams = 0;
    double bulk = 0;
    while (streams < 1000) {
        if (ff_share_is_due(&share)) {
            ff_share_note_bulk(&share, lengths[_i][1], true);
            bulk += lengths[_i][1];
        } else {
            ff_share_note_stream(&share, lengths[_i][0]);
            streams += lengths[_i][0];
        }
    }
    ck_assert_double_eq_tol(bulk / (bulk + streams), 0.2, 0.005);
}
END_TEST

START_TEST(busy_workers_share_all_the_cores_evenly) {
    ck_assert_uint_eq(ff_thread_share(16, 1, 0), 16);
    for (uint32_t cores = 1; cores <= 20; cores++) {
        for (uint32_t busy = 1; busy <= 20; busy++) {
            uint32_t total = 0;
            uint32_t least = ff_thread_share(cores, busy, busy - 1);
            for (uint32_t rank = 0; rank < busy; rank++) {
                uint32_t threads = ff_thread_share(cores, busy, rank);
                ck_assert(least >= 1 && threads - least <= 1);
                total += threads;
            }
            ck_assert_uint_eq(total, FF_MAX(cores, busy));
        }
    }
}
END_TEST

START_TEST(respawns_back_off_to_a_ceiling) {
    ck_assert_double_eq(ff_respawn_delay(3), 0);
    ck_assert_double_eq(ff_respawn_delay(4), 0.1);
    ck_assert_double_eq(ff_respawn_delay(6), 0.4);
    ck_assert_double_eq(ff_respawn_delay(UINT32_MAX), 5);
}
END_TEST

void ff_test_policy(TCase *tests) {
    tcase_add_test(tests, one_connection_gets_its_limit_and_no_more);
    tcase_add_test(tests, a_view_larger_than_every_limit_goes_alone);
    tcase_add_test(tests, stalled_readers_stay_within_the_total_and_leave_room_for_a_newcomer);
    tcase_add_test(tests, a_slice_fills_its_time_and_leaves_work_for_other_workers);
    tcase_add_test(tests, a_cost_falls_at_once_and_rises_by_halves);
    tcase_add_test(tests, busy_workers_share_all_the_cores_evenly);
    tcase_add_loop_test(tests, bulk_work_gets_a_fifth_of_the_time_beside_endless_streams, 0, 3);
    tcase_add_test(tests, respawns_back_off_to_a_ceiling);
}
