#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/base/buffer.h"
#include "server/seccomp/filter.h"
#include "server/worker/confine.h"
#include "tests/unit/unit.h"

static pid_t parent;

static bool denied(long result) {
    return result == -1 && errno == ENOSYS;
}

static bool makes_no_network_socket(void) {
    return denied(socket(AF_INET, SOCK_STREAM, 0)) && denied(socket(AF_INET6, SOCK_DGRAM, 0));
}

static bool starts_no_process(void) {
    char *const nothing[] = {NULL};
    return denied(fork()) && denied(syscall(SYS_execve, "/bin/false", nothing, nothing));
}

static bool leaves_other_processes_alone(void) {
    return denied(kill(parent, 0)) && denied(process_vm_readv(parent, NULL, 0, NULL, 0, 0));
}

static void *read_a_file(void *result) {
    char byte;
    return read(open("/dev/zero", O_RDONLY), &byte, 1) == 1 ? result : NULL;
}

static bool reads_files_on_a_thread(void) {
    pthread_t thread;
    void *result = NULL;
    return pthread_create(&thread, NULL, read_a_file, &parent) == 0 &&
           pthread_join(thread, &result) == 0 && result;
}

static bool writes_no_file(void) {
    return denied(open("/dev/null", O_WRONLY)) && denied(open("/dev/null", O_RDONLY | O_TRUNC)) &&
           denied(unlink("")) && denied(socket(AF_UNIX, SOCK_STREAM, 0));
}

static bool opens_devices(void) {
    return open("/dev/null", O_RDWR) >= 0;
}

static bool takes_newer_calls_for_absent(void) {
    return denied(syscall(SYS_faccessat2, AT_FDCWD, "/", F_OK, 0)) &&
           faccessat(AT_FDCWD, "/", F_OK, 0) == 0;
}

static const struct {
    bool is_cpu;
    bool (*holds)(void);
} promises[] = {
    {true, makes_no_network_socket},
    {false, makes_no_network_socket},
    {true, starts_no_process},
    {false, starts_no_process},
    {true, leaves_other_processes_alone},
    {false, leaves_other_processes_alone},
    {true, reads_files_on_a_thread},
    {false, reads_files_on_a_thread},
    {true, writes_no_file},
    {false, opens_devices},
    {true, takes_newer_calls_for_absent},
};

START_TEST(a_confined_worker_keeps_its_promise) {
    parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        ff_error error;
        _exit(!ff_confine_worker(promises[_i].is_cpu, &error) || !promises[_i].holds());
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

void ff_test_confine(TCase *tests) {
    tcase_set_tags(tests, "seccomp");
    tcase_add_loop_test(tests, a_confined_worker_keeps_its_promise, 0,
                        FF_HAS_SHADOW_MEMORY ? 0 : FF_COUNT(promises));
}
