#include <stdlib.h>

#include "tests/unit/unit.h"

enum { HANG_SECONDS = 120 };

static void add_case(Suite *suite, const char *name, void (*add_tests)(TCase *)) {
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, HANG_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
}

int main(void) {
    Suite *suite = suite_create(FF_SUITE);
#define FF_ADD_CASE(name) add_case(suite, #name, ff_test_##name);
    FF_CASES(FF_ADD_CASE)
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
