#include "server/api/access.h"
#include "tests/unit/net/heads.h"

static const ff_access guarded = {.token = "writer", .read_token = "reader"};

START_TEST(only_a_whole_token_gives_its_role) {
    ck_assert_int_eq(ff_access_role(&guarded, "writer"), FF_ROLE_WRITE);
    ck_assert_int_eq(ff_access_role(&guarded, "reader"), FF_ROLE_READ);
    const char *wrong[] = {NULL, "", "write", "writers", "Writer"};
    for (size_t i = 0; i < FF_COUNT(wrong); i++) {
        ck_assert_int_eq(ff_access_role(&guarded, wrong[i]), FF_ROLE_NONE);
    }
    ck_assert_int_eq(ff_access_role(&(ff_access){.read_token = "reader"}, NULL), FF_ROLE_NONE);
    ck_assert_int_eq(ff_access_role(&(ff_access){0}, NULL), FF_ROLE_WRITE);
}
END_TEST

// The signature is from `openssl dgst -sha256 -hmac reader` of /v1/render?expires=1000&scene=a%20b.
START_TEST(a_signature_holds_through_its_last_second) {
    ff_head head = head_of("/v1/render?scene=a+b&expires=1000&sig="
                           "cf3d929e5b74c2996b7580a90710915a717cb5813cd7a7c574cf769987c5c0c1",
                           "");
    ff_error error;
    int64_t left;
    ff_assert_ok(ff_access_check_signature(&guarded, &head, 400, &left, &error), error);
    ck_assert_int_eq(left, 600);
    ck_assert(ff_access_check_signature(&guarded, &head, 1000, &left, &error));
    ck_assert(!ff_access_check_signature(&guarded, &head, 1001, &left, &error));
    ck_assert(!ff_access_check_signature(&(ff_access){.token = "writer"}, &head, 0, &left, &error));
    ff_head_free(&head);
}
END_TEST

START_TEST(hosts_are_checked_only_on_loopback_and_a_star_allows_any_origin) {
    ff_head head = head_of("/", "Host: node.test\r\nOrigin: https://page.test\r\n");
    ff_access access = {.origins = {(const char *[]){"*"}, 1}};
    const char *shared;
    ff_error error;
    ff_assert_ok(ff_access_check_source(&access, &head, &shared, &error), error);
    ck_assert_str_eq(shared, "https://page.test");
    access.loopback = true;
    ck_assert(!ff_access_check_source(&access, &head, &shared, &error));
    ck_assert_ptr_nonnull(strstr(error.detail, "--allow-host"));
    ff_head_free(&head);
}
END_TEST

void ff_test_access(TCase *tests) {
    tcase_add_test(tests, only_a_whole_token_gives_its_role);
    tcase_add_test(tests, a_signature_holds_through_its_last_second);
    tcase_add_test(tests, hosts_are_checked_only_on_loopback_and_a_star_allows_any_origin);
}
