#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/base/buffer.h"
#include "server/importer/confine.h"
#include "tests/unit/unit.h"

static int scratch_file;

static bool denied(long result) {
    return result == -1 && errno == ENOSYS;
}

static bool opens_no_file(void) {
    return denied(open("/dev/null", O_RDONLY));
}

static bool makes_no_socket(void) {
    return denied(socket(AF_INET, SOCK_STREAM, 0)) && denied(socket(AF_UNIX, SOCK_STREAM, 0));
}

static bool starts_no_process(void) {
    char *const nothing[] = {NULL};
    return denied(fork()) && denied(syscall(SYS_execve, "/bin/false", nothing, nothing));
}

static bool signals_no_other_process(void) {
    return denied(kill(getppid(), 0));
}

static bool leaves_other_descriptors_alone(void) {
    char byte = 0;
    return denied(write(scratch_file, &byte, 1)) && denied(read(scratch_file, &byte, 1)) &&
           denied((long)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, scratch_file, 0));
}

static bool maps_no_code(void) {
    void *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return page != MAP_FAILED && denied(mprotect(page, 1, PROT_EXEC)) &&
           denied((long)mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static bool raises_no_limit(void) {
    return denied(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
}

static bool has_bounded_memory(void) {
    void *memory = mmap(NULL, 3ULL << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return FF_HAS_SHADOW_MEMORY || memory == MAP_FAILED;
}

static void *work(void *unused) {
    (void)unused;
    return opens_no_file() ? calloc(1, 1 << 20) : NULL;
}

static bool still_works_on_threads_that_are_confined_too(void) {
    pthread_t thread;
    void *memory = NULL;
    return pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, &memory) == 0 &&
           memory && write(FF_IMPORT_PRODUCT, memory, 8) == 8;
}

static bool (*const promises[])(void) = {opens_no_file,
                                         makes_no_socket,
                                         starts_no_process,
                                         signals_no_other_process,
                                         leaves_other_descriptors_alone,
                                         maps_no_code,
                                         raises_no_limit,
                                         has_bounded_memory,
                                         still_works_on_threads_that_are_confined_too};

static void assert_succeeds(pid_t child) {
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

START_TEST(a_confined_process_keeps_its_promise) {
    pid_t child = fork();
    if (child == 0) {
        dup2(memfd_create("product", 0), FF_IMPORT_PRODUCT);
        scratch_file = memfd_create("scratch", 0);
        ff_error error;
        _exit(!ff_confine(&(ff_import_job){.seconds = 60}, &error) || !promises[_i]());
    }
    assert_succeeds(child);
}
END_TEST

// As in a container whose profile forbids further filters.
START_TEST(without_seccomp_confinement_fails) {
    pid_t child = fork();
    if (child == 0) {
        scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 0);
        ff_error error;
        _exit(seccomp_load(filter) != 0 || ff_confine(&(ff_import_job){.seconds = 60}, &error) ||
              error.code != FF_ERR_INTERNAL);
    }
    assert_succeeds(child);
}
END_TEST

void ff_test_confine(TCase *tests) {
    tcase_set_tags(tests, "seccomp");
    tcase_add_loop_test(tests, a_confined_process_keeps_its_promise, 0, FF_COUNT(promises));
    tcase_add_test(tests, without_seccomp_confinement_fails);
}
