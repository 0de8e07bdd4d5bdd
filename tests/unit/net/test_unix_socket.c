#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/net/unix_socket.h"
#include "tests/unit/unit.h"

START_TEST(a_daemon_that_is_still_starting_keeps_its_socket) {
    char folder[] = "/tmp/farframe-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    char path[sizeof folder + sizeof "/socket"];
    snprintf(path, sizeof path, "%s/socket", folder);
    ff_error error;
    int first = ff_unix_socket_bind(path, &error);
    int second = ff_unix_socket_bind(path, &error);
    close(first);
    int successor = ff_unix_socket_bind(path, &error);
    close(successor);
    unlink(path);
    rmdir(folder);
    ck_assert(first >= 0 && second < 0 && successor >= 0);
}
END_TEST

void ff_test_unix_socket(TCase *tests) {
    tcase_add_test(tests, a_daemon_that_is_still_starting_keeps_its_socket);
}
