#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/frame/frame.h"
#include "tests/unit/unit.h"

enum { FRAMES = 9 };

// Frame n has a header of n letters and a payload of 8n bytes that are all n.
static ff_buffer write_stream(size_t ends[FRAMES]) {
    ff_buffer stream = {0};
    for (size_t index = 0; index < FRAMES; index++) {
        ff_buffer head = {0};
        ff_error error;
        ff_frame_open_header(&head);
        ff_buffer_append(&head, "abcdefghi", index);
        ff_assert_ok(ff_frame_close_header(&head, 8 * index, &error), error);
        ff_buffer_append(&stream, head.data, head.size);
        memset(ff_buffer_extend(&stream, 8 * index), (int)index, 8 * index);
        ends[index] = stream.size;
        ff_buffer_free(&head);
    }
    return stream;
}

static bool check_frame(void *context, const ff_frame_parts *frame, ff_error *error) {
    (void)error;
    size_t index = (*(size_t *)context)++;
    ck_assert_uint_eq((FF_FRAME_PREFIX_SIZE + frame->header.size) % 8, 0);
    ck_assert_uint_lt(frame->header.size - index, 8);
    ck_assert_mem_eq(frame->header.data, "abcdefghi", index);
    ck_assert_mem_eq(frame->header.data + index, "        ", frame->header.size - index);
    ck_assert_uint_eq(frame->payload.size, 8 * index);
    for (size_t at = 0; at < frame->payload.size; at++) {
        ck_assert_uint_eq(frame->payload.data[at], index);
    }
    return true;
}

// From an allocation of exactly that size, so that a sanitizer sees any read past it.
static bool feed(ff_frame_reader *reader, const void *data, size_t size, size_t *seen,
                 ff_error *error) {
    uint8_t *copy = malloc(FF_MAX(size, 1));
    memcpy(copy, data, size);
    bool fed = ff_frame_reader_feed(reader, (ff_bytes){copy, size}, check_frame, seen, error);
    free(copy);
    return fed;
}

START_TEST(the_prefix_is_the_magic_and_two_little_endian_lengths) {
    ff_buffer head = {0};
    ff_error error;
    ff_frame_open_header(&head);
    ff_buffer_append_text(&head, "{}");
    ff_assert_ok(ff_frame_close_header(&head, 0x01020308, &error), error);
    ck_assert_uint_eq(head.size, 16);
    ck_assert_mem_eq(head.data, "FFR1\x04\0\0\0\x08\x03\x02\x01{}  ", 16);
    ck_assert(!ff_frame_close_header(&head, 1ULL << 32, &error));
    ck_assert_int_eq(error.code, FF_ERR_OVER_LIMIT);
    ff_buffer_free(&head);
}
END_TEST

START_TEST(every_truncation_yields_the_whole_frames_and_says_if_one_is_cut) {
    size_t ends[FRAMES];
    ff_buffer stream = write_stream(ends);
    for (size_t cut = 0, whole = 0; cut <= stream.size; cut++) {
        ff_frame_reader reader = {0};
        ff_error error;
        size_t seen = 0;
        whole += cut == ends[whole];
        ff_assert_ok(feed(&reader, stream.data, cut, &seen, &error), error);
        ck_assert_uint_eq(seen, whole);
        ck_assert(ff_frame_reader_finish(&reader, &error) ==
                  (cut == (whole ? ends[whole - 1] : 0)));
        ff_assert_ok(feed(&reader, stream.data + cut, stream.size - cut, &seen, &error), error);
        ck_assert_uint_eq(seen, FRAMES);
        ff_frame_reader_free(&reader);
    }
    ff_buffer_free(&stream);
}
END_TEST

START_TEST(a_wrong_magic_or_alignment_is_refused) {
    static const char *const cases[][2] = {{"FFR2\4\0\0\0\0\0\0\0", "FFR1"},
                                           {"FFR1\5\0\0\0\0\0\0\0", "aligned"},
                                           {"FFR1\0\0\0\0\4\0\0\0", "aligned"}};
    ff_frame_reader reader = {0};
    ff_error error;
    size_t seen = 0;
    ck_assert(!feed(&reader, cases[_i][0], FF_FRAME_PREFIX_SIZE, &seen, &error));
    ck_assert_ptr_nonnull(strstr(error.detail, cases[_i][1]));
    ff_frame_reader_free(&reader);
}
END_TEST

START_TEST(a_declared_length_takes_no_memory) {
    ff_frame_reader reader = {0};
    ff_error error;
    size_t seen = 0;
    ff_assert_ok(feed(&reader, "FFR1\xfc\xff\xff\xff\xf8\xff\xff\xff{", 13, &seen, &error), error);
    ck_assert_uint_lt(reader.partial.capacity, 100);
    ff_frame_reader_free(&reader);
}
END_TEST

void ff_test_frame(TCase *tests) {
    tcase_add_test(tests, the_prefix_is_the_magic_and_two_little_endian_lengths);
    tcase_add_test(tests, every_truncation_yields_the_whole_frames_and_says_if_one_is_cut);
    tcase_add_loop_test(tests, a_wrong_magic_or_alignment_is_refused, 0, 3);
    tcase_add_test(tests, a_declared_length_takes_no_memory);
}
