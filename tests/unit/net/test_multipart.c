#include <stdlib.h>

#include "server/net/multipart.h"
#include "tests/unit/net/heads.h"

static const char TYPE[] = "Multipart/Form-Data; charset=utf-8; boundary=\"a b\"";
static const char BODY[] =
    "preamble\r\n--a b \r\n"
    "content-disposition: form-data; filename=\"x; name=decoy\"; name=\"scene\"\r\n"
    "Content-Type: text/plain\r\n\r\n"
    "one\r\n\r\n--a\r\ntwo--a b\r\n--a b\r\n"
    "Content-Disposition: form-data; name=empty\r\n\r\n\r\n--a b--";

START_TEST(fields_keep_whatever_is_not_their_boundary) {
    static const char content[] = "one\r\n\r\n--a\r\ntwo--a b";
    ff_form form;
    ff_error error;
    ff_assert_ok(ff_form_read(TYPE, bytes_of(BODY), &form, &error), error);
    const ff_bytes *scene = ff_form_find(&form, "scene");
    ck_assert_uint_eq(scene->size, strlen(content));
    ck_assert_mem_eq(scene->data, content, scene->size);
    ck_assert_uint_eq(ff_form_find(&form, "empty")->size, 0);
    ck_assert_ptr_null(ff_form_find(&form, "decoy"));
}
END_TEST

START_TEST(every_cut_form_is_refused) {
    for (size_t size = 1; size < strlen(BODY); size++) {
        uint8_t *copy = malloc(size);
        ff_form form;
        ff_error error;
        ck_assert(!ff_form_read(TYPE, (ff_bytes){memcpy(copy, BODY, size), size}, &form, &error));
        ck_assert_int_eq(error.code, FF_ERR_BAD_REQUEST);
        free(copy);
    }
}
END_TEST

START_TEST(a_boundary_has_at_most_70_characters) {
    for (int length = 70; length <= 71; length++) {
        ff_buffer type = {0};
        ff_buffer body = {0};
        ff_buffer_printf(&type, "multipart/form-data; boundary=%0*d", length, 0);
        ff_buffer_printf(&body, "--%0*d--", length, 0);
        ff_form form;
        ff_error error;
        bool read = ff_form_read((const char *)type.data, ff_buffer_bytes(&body), &form, &error);
        ck_assert(read == (length == 70));
        ff_buffer_free(&type);
        ff_buffer_free(&body);
    }
}
END_TEST

void ff_test_multipart(TCase *tests) {
    tcase_add_test(tests, fields_keep_whatever_is_not_their_boundary);
    tcase_add_test(tests, every_cut_form_is_refused);
    tcase_add_test(tests, a_boundary_has_at_most_70_characters);
}
