#include <stdlib.h>

#include "server/api/routes.h"
#include "tests/unit/net/heads.h"

START_TEST(targets_are_decoded) {
    ff_head head = head_of("http://proxy/a+b%2Fc?x=1+2%2B3&&flag&name=caf\xC3\xA9&x=2&e==", "");
    ck_assert_str_eq(head.path, "/a+b/c");
    ck_assert_uint_eq(head.query.count, 5);
    ck_assert_str_eq(ff_head_parameter(&head, "x"), "1 2+3");
    ck_assert_str_eq(ff_head_parameter(&head, "flag"), "");
    ck_assert_str_eq(ff_head_parameter(&head, "name"), "caf\xC3\xA9");
    ck_assert_str_eq(ff_head_parameter(&head, "e"), "=");
    ck_assert_ptr_null(ff_head_parameter(&head, "X"));
    ff_head_free(&head);
}
END_TEST

START_TEST(every_byte_survives_url_encoding) {
    char text[UINT8_MAX + 1] = {0};
    for (int byte = 1; byte <= UINT8_MAX; byte++) {
        text[byte - 1] = (char)byte;
    }
    ff_buffer target = {0};
    ff_buffer_append_text(&target, "/?all=");
    ff_url_encode(&target, text);
    ff_head head = head_of((const char *)target.data, "");
    ck_assert_str_eq(ff_head_parameter(&head, "all"), text);
    ff_head_free(&head);
    ff_buffer_free(&target);
}
END_TEST

START_TEST(lists_span_lines_and_honour_weights) {
    ff_head head = head_of("/", "accept: a/b;q=0 , A/C; q=0.1\r\nEmpty:\r\nACCEPT:  a/d \t\r\n"
                                "If-None-Match: \"one\", W/\"two\",three\r\n");
    ck_assert_str_eq(ff_head_header(&head, "empty"), "");
    ck_assert(ff_head_lists(&head, "Accept", "a/c") && ff_head_lists(&head, "Accept", "a/d"));
    ck_assert(!ff_head_lists(&head, "Accept", "a/b") && !ff_head_lists(&head, "Accept", "a"));
    ck_assert(ff_head_has_tag(&head, "If-None-Match", "two"));
    ck_assert(ff_head_has_tag(&head, "If-None-Match", "three"));
    ck_assert(!ff_head_has_tag(&head, "If-None-Match", "on"));
    ff_head_free(&head);
}
END_TEST

START_TEST(a_cut_request_is_neither_ended_nor_refused) {
    ff_bytes whole = bytes_of("PUT /\xC3\xA9 HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n"
                              "\r\n2\r\n{}\r\n0\r\nTrailer: t\r\n\r\n");
    for (size_t size = 1; size <= whole.size; size++) {
        uint8_t *copy = malloc(size);
        ff_bytes input = {memcpy(copy, whole.data, size), size};
        ff_http_reader reader;
        ff_http_reader_init(&reader, whole.size);
        ff_http_event event;
        do {
            event = ff_http_read(&reader, &input, &(ff_error){0});
        } while (event == FF_HTTP_HEAD || event == FF_HTTP_BODY);
        ck_assert_int_eq(event, size == whole.size ? FF_HTTP_END : FF_HTTP_NEED_MORE);
        ff_http_reader_free(&reader);
        free(copy);
    }
}
END_TEST

START_TEST(a_paths_arguments_are_whole_segments) {
    const ff_route route = {.path = "/v1/assets/{id}/skybox/{face}.png"};
    ff_bytes found[FF_PATH_ARGUMENTS];
    ck_assert(ff_route_matches(&route, "/v1/assets/a.b/skybox/px.png", found));
    ck_assert(found[0].size == 3 && memcmp(found[0].data, "a.b", 3) == 0);
    ck_assert(found[1].size == 2 && memcmp(found[1].data, "px", 2) == 0);
    ck_assert(!ff_route_matches(&route, "/v1/assets//skybox/px.png", found));
    ck_assert(!ff_route_matches(&route, "/v1/assets/a/b/skybox/px.png", found));
    ck_assert(!ff_route_matches(&route, "/v1/assets/a/skybox/px.png/", found));
    ck_assert(!ff_route_matches(&route, "/v1/assets/a", found));
}
END_TEST

void ff_test_heads(TCase *tests) {
    tcase_add_test(tests, targets_are_decoded);
    tcase_add_test(tests, every_byte_survives_url_encoding);
    tcase_add_test(tests, lists_span_lines_and_honour_weights);
    tcase_add_test(tests, a_cut_request_is_neither_ended_nor_refused);
    tcase_add_test(tests, a_paths_arguments_are_whole_segments);
}
