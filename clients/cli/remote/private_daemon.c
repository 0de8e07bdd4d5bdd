#include "clients/cli/remote/private_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/cli/bundle/bundle.h"
#include "clients/cli/local/terminal.h"
#include "protocol/base/maths.h"
#include "protocol/base/unix_address.h"

#define ANNOUNCEMENT "listening on "

enum { MOST_ARGUMENTS = 64, CANNOT_RUN = 127 };

typedef struct {
    const char *arguments[MOST_ARGUMENTS];
    const char *const *variables;
    const char *store;
    int lifeline[2], announcement[2];
} launch;

static void become_daemon(const ff_private_daemon *daemon, const launch *plan) {
    // These would undo the privacy. Others, such as limits, still apply.
    static const char *const unwanted[] = {"FARFRAME_TOKEN_FILE", "FARFRAME_READ_TOKEN_FILE",
                                           "FARFRAME_READ_TOKEN", "FARFRAME_ALLOW_ORIGIN"};
    for (size_t i = 0; i < FF_COUNT(unwanted); i++) {
        unsetenv(unwanted[i]);
    }
    for (const char *const *variable = plan->variables; variable && *variable; variable++) {
        putenv((char *)*variable);
    }
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(plan->announcement[1], STDOUT_FILENO);
    dup2(daemon->log, STDERR_FILENO);
    if (setenv("FARFRAME_TOKEN", daemon->token, 1) == 0) {
        execv(plan->arguments[0], (char *const *)plan->arguments);
    }
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", plan->arguments[0], strerror(errno));
    _exit(CANNOT_RUN);
}

static void become_keeper(const ff_private_daemon *daemon, const launch *plan) {
    close(plan->lifeline[1]);
    close(plan->announcement[0]);
    setsid(); // signals for the command's group pass it by
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t child = fork();
    if (child == 0) {
        become_daemon(daemon, plan);
    }
    close(plan->announcement[1]);
    char nothing;
    while (read(plan->lifeline[0], &nothing, 1) < 0 && errno == EINTR) {
    }
    if (child > 0) {
        // Nothing in the store is worth a drain.
        kill(child, SIGKILL);
        kill(-child, SIGKILL);
    }
    while (wait(NULL) > 0 || errno == EINTR) {
    }
    ff_remove_tree(plan->store);
    _exit(0);
}

static bool fork_keeper(ff_private_daemon *daemon, launch *plan, ff_error *error) {
    if (pipe2(plan->lifeline, O_CLOEXEC) != 0) {
        return ff_fail_file(error, "start", plan->arguments[0]);
    }
    bool piped = pipe2(plan->announcement, O_CLOEXEC) == 0;
    pid_t keeper = piped ? fork() : -1;
    if (keeper == 0) {
        become_keeper(daemon, plan);
    }
    if (keeper < 0) {
        ff_fail_file(error, "start", plan->arguments[0]);
        close(plan->lifeline[1]);
        close(piped ? plan->announcement[0] : -1);
    }
    close(plan->lifeline[0]);
    close(piped ? plan->announcement[1] : -1);
    daemon->keeper = FF_MAX(keeper, 0);
    daemon->lifeline = plan->lifeline[1];
    daemon->announcement = plan->announcement[0];
    return keeper > 0;
}

static bool plan_launch(const ff_private_daemon_desc *desc, ff_arena *arena, launch *plan,
                        ff_error *error) {
    const char *program = ff_sibling_program(arena, "farframed", error);
    plan->store = program ? ff_make_scratch_folder(arena, error) : NULL;
    if (!plan->store) {
        return false;
    }
    const char *address = desc->for_browser
                              ? "127.0.0.1:0"
                              : ff_arena_printf(arena, FF_UNIX_SCHEME "%s/socket", plan->store);
    if (!address) {
        return ff_fail_memory(error);
    }
    plan->variables = desc->variables;
    const char *const fixed[] = {
        program,     "--listen",
        address,     "--data-dir",
        plan->store, "--exit-with-parent",
        "--private", desc->verbose ? "--log-level=info" : "--log-level=error"};
    memcpy(plan->arguments, fixed, sizeof fixed);
    size_t count = FF_COUNT(fixed);
    if (!desc->for_browser) {
        plan->arguments[count++] = "--software-video"; // it will have no stream
    }
    for (const char *const *flag = desc->flags; *flag; flag++) {
        if (count + 1 == MOST_ARGUMENTS) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "too many devices");
        }
        plan->arguments[count++] = *flag;
    }
    return true;
}

bool ff_private_daemon_start(ff_private_daemon *daemon, const ff_private_daemon_desc *desc,
                             ff_error *error) {
    uint8_t secret[FF_TOKEN_BYTES];
    if (getentropy(secret, sizeof secret) != 0) {
        return ff_fail_file(error, "make", "a token");
    }
    ff_hex(secret, sizeof secret, daemon->token);
    daemon->log = desc->verbose ? STDERR_FILENO : memfd_create("farframed-log", MFD_CLOEXEC);
    ff_arena arena = {0};
    launch plan = {0};
    bool ok = plan_launch(desc, &arena, &plan, error) && fork_keeper(daemon, &plan, error);
    if (!ok && plan.store) {
        ff_remove_tree(plan.store);
    }
    ff_arena_free(&arena);
    return ok;
}

static bool fail_with_last_words(const ff_private_daemon *daemon, ff_error *error) {
    char tail[FF_DETAIL_SIZE] = "";
    if (daemon->log > STDERR_FILENO) {
        off_t start = lseek(daemon->log, 0, SEEK_CUR) - (off_t)sizeof tail + 1;
        ssize_t size = pread(daemon->log, tail, sizeof tail - 1, FF_MAX(start, 0));
        while (size > 0 && tail[size - 1] == '\n') {
            tail[--size] = '\0';
        }
    }
    const char *line = strrchr(tail, '\n');
    return ff_fail(error, FF_ERR_INTERNAL, "the private daemon ended%s%s; try 'farframe doctor'",
                   *tail ? ": " : "", line ? line + 1 : tail);
}

bool ff_private_daemon_wait(ff_private_daemon *daemon, ff_error *error) {
    char line[FF_PRIVATE_URL_SIZE] = "";
    size_t size = 0;
    while (!daemon->url[0]) {
        if (!ff_check_interrupt(error)) {
            return false;
        }
        ssize_t count = read(daemon->announcement, line + size, sizeof line - 1 - size);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return fail_with_last_words(daemon, error);
        }
        size += (size_t)FF_MAX(count, 0);
        if (strchr(line, '\n') && strncmp(line, ANNOUNCEMENT, strlen(ANNOUNCEMENT)) == 0) {
            line[strcspn(line, "\n")] = '\0';
            snprintf(daemon->url, sizeof daemon->url, "%s", line + strlen(ANNOUNCEMENT));
        }
    }
    return true;
}

bool ff_private_daemon_check(ff_private_daemon *daemon, int milliseconds, ff_error *error) {
    struct pollfd watched = {.fd = daemon->announcement};
    return poll(&watched, 1, milliseconds) <= 0 || fail_with_last_words(daemon, error);
}

void ff_private_daemon_stop(ff_private_daemon *daemon) {
    if (daemon->keeper) {
        close(daemon->lifeline);
        close(daemon->announcement);
        while (waitpid(daemon->keeper, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    if (daemon->log > STDERR_FILENO) {
        close(daemon->log);
    }
    *daemon = (ff_private_daemon){0};
}
