#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/record/record.h"
#include "server/wire/block.h"
#include "server/wire/message.h"
#include "tests/unit/unit.h"

START_TEST(messages_survive_any_splitting) {
    enum { MESSAGES = 70 };
    uint8_t pattern[MESSAGES];
    ff_buffer out = {0};
    for (uint32_t size = 0; size < MESSAGES; size++) {
        pattern[size] = (uint8_t)(size * 7);
        ff_message_write(&out, FF_MESSAGE_DRAW, size, pattern, size);
    }
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    ff_inbox inbox = {0};
    uint64_t seed = (uint64_t)_i;
    uint32_t seen = 0;
    for (size_t sent = 0; sent < out.size;) {
        size_t wanted = 1 + ff_random(&seed) % (1U << 2 * _i);
        ff_bytes bytes = {out.data + sent, FF_MIN(wanted, out.size - sent)};
        ck_assert_int_eq(ff_socket_send(ends[0], bytes, -1), bytes.size);
        ck_assert_int_eq(ff_inbox_receive(&inbox, ends[1]), bytes.size);
        sent += bytes.size;
        for (ff_message message; ff_inbox_next(&inbox, &message); seen++) {
            ck_assert_int_eq(message.kind, FF_MESSAGE_DRAW);
            ck_assert_uint_eq(message.subject, seen);
            ck_assert_uint_eq(message.payload.size, seen);
            ck_assert_uint_eq((uintptr_t)message.payload.data % 16, 0);
            ck_assert_mem_eq(message.payload.data, pattern, seen);
        }
    }
    ck_assert_uint_eq(seen, MESSAGES);
    close(ends[1]);
    ck_assert_int_eq(ff_socket_send(ends[0], ff_buffer_bytes(&out), -1), -1);
    ff_inbox_free(&inbox);
    ff_buffer_free(&out);
}
END_TEST

START_TEST(descriptors_arrive_in_order) {
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    ff_inbox inbox = {0};
    for (const char *letter = "xy"; *letter; letter++) {
        int line[2];
        ck_assert_int_eq(pipe(line), 0);
        ck_assert_int_eq(write(line[1], letter, 1), 1);
        ck_assert_int_eq(ff_socket_send(ends[0], (ff_bytes){(const uint8_t *)"-", 1}, line[0]), 1);
        ck_assert_int_eq(ff_inbox_receive(&inbox, ends[1]), 1);
    }
    char letters[3] = {0};
    ck_assert_int_eq(read(ff_inbox_take_descriptor(&inbox), &letters[0], 1), 1);
    ck_assert_int_eq(read(ff_inbox_take_descriptor(&inbox), &letters[1], 1), 1);
    ck_assert_str_eq(letters, "xy");
    ck_assert_int_eq(ff_inbox_take_descriptor(&inbox), -1);
    ff_inbox_free(&inbox);
}
END_TEST

START_TEST(an_error_from_a_worker_is_made_safe) {
    ff_error sent;
    ff_error read;
    memset(&sent, 0xff, sizeof sent);
    ff_message message = {FF_MESSAGE_FATAL, 0, {(const uint8_t *)&sent, sizeof sent}};
    ck_assert(!ff_message_read_error(&message, &read));
    sent.code = FF_ERR_DEADLINE;
    ck_assert(ff_message_read_error(&message, &read));
    ck_assert_uint_lt(strlen(read.detail), sizeof read.detail);
    ck_assert_uint_lt(strlen(read.pointer), sizeof read.pointer);
    message.payload.size--;
    ck_assert(!ff_message_read_error(&message, &read));
}
END_TEST

START_TEST(a_report_with_an_unknown_lens_is_refused) {
    ff_buffer record = {0};
    ff_error error;
    ff_record_write_report(&record, &(ff_report){.lens = FF_LENS_COUNT - 1 + _i});
    ff_report *report =
        ff_message_read_report(&(ff_message){.payload = ff_buffer_bytes(&record)}, &error);
    ck_assert((report == NULL) == _i);
    free(report);
    ff_buffer_free(&record);
}
END_TEST

START_TEST(only_unclaimed_views_can_be_withdrawn) {
    ff_progress progress;
    ff_progress_offer(&progress, 5);
    ck_assert(ff_progress_claim(&progress, 1) && ff_progress_claim(&progress, 2));
    ck_assert_uint_eq(ff_progress_withdraw(&progress, 9), 5);
    ck_assert_uint_eq(ff_progress_withdraw(&progress, 3), 3);
    ck_assert_uint_eq(ff_progress_withdraw(&progress, 0), 2);
    ck_assert(!ff_progress_claim(&progress, 3));
    ck_assert_uint_eq(ff_progress_claimed(&progress), 2);
    ck_assert_double_eq(progress.claimed_at, 2);
}
END_TEST

static void *claim_all(void *progress) {
    while (ff_progress_claim(progress, 1)) {
    }
    return NULL;
}

START_TEST(a_withdrawal_that_races_with_claims_loses_and_repeats_no_view) {
    for (int round = 0; round < 20; round++) {
        ff_progress progress;
        pthread_t worker;
        ff_progress_offer(&progress, 100000);
        ck_assert_int_eq(pthread_create(&worker, NULL, claim_all, &progress), 0);
        while (ff_progress_claimed(&progress) == 0) {
            sched_yield();
        }
        uint32_t left = ff_progress_withdraw(&progress, 0);
        pthread_join(worker, NULL);
        ck_assert_uint_eq(ff_progress_claimed(&progress), left);
    }
}
END_TEST

START_TEST(planes_are_aligned_and_apart) {
    ff_view view = {.camera = {.width = 5, .height = 5},
                    .outputs = FF_BIT(FF_OUTPUT_COLOR) | FF_BIT(FF_OUTPUT_NORMAL) |
                               FF_BIT(FF_OUTPUT_OUTLINE)};
    ff_plane_layout layout = ff_lay_out_planes(&view);
    ck_assert_uint_eq(layout.offsets[FF_OUTPUT_COLOR], 0);
    ck_assert_uint_eq(layout.offsets[FF_OUTPUT_NORMAL], 128);
    ck_assert_uint_eq(layout.offsets[FF_OUTPUT_OUTLINE], 128 + 320);
    ck_assert_uint_eq(layout.size, 128 + 320 + 64);
}
END_TEST

void ff_test_wire(TCase *tests) {
    tcase_add_loop_test(tests, messages_survive_any_splitting, 0, 6);
    tcase_add_test(tests, descriptors_arrive_in_order);
    tcase_add_test(tests, an_error_from_a_worker_is_made_safe);
    tcase_add_loop_test(tests, a_report_with_an_unknown_lens_is_refused, 0, 2);
    tcase_add_test(tests, only_unclaimed_views_can_be_withdrawn);
    tcase_add_test(tests, a_withdrawal_that_races_with_claims_loses_and_repeats_no_view);
    tcase_add_test(tests, planes_are_aligned_and_apart);
}
