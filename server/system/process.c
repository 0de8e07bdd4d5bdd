#include "server/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/system/io.h"

enum { EXIT_NOT_STARTED = 127 };

bool ff_find_program(const char *name, char path[PATH_MAX], ff_error *error) {
    static const char *const places[] = {"", "/../libexec/farframe"};
    char folder[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) < 0) {
        return ff_fail_errno(error, "cannot find %s: /proc/self/exe", name);
    }
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < FF_COUNT(places); i++) {
        int length = snprintf(path, PATH_MAX, "%s%s/%s", folder, places[i], name);
        if (length < PATH_MAX && access(path, X_OK) == 0) {
            return true;
        }
    }
    return ff_fail(error, FF_ERR_INTERNAL, "%s is neither in %s nor in ../libexec/farframe", name,
                   folder);
}

// The result is released with free; its strings are the environment's own.
static const char **environment_without_tokens(void) {
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    const char **kept = calloc(count + 1, sizeof *kept);
    for (size_t from = 0, to = 0; kept && from < count; from++) {
        if (fnmatch("FARFRAME_*TOKEN*=*", environ[from], 0) != 0 &&
            fnmatch("AWS_*", environ[from], 0) != 0) {
            kept[to++] = environ[from];
        }
    }
    return kept;
}

// Copies first, because a source may be another descriptor's destination.
static bool arrange_descriptors(const ff_spawn_desc *desc) {
    int count = (int)desc->descriptor_count;
    int copies[FF_SPAWN_DESCRIPTORS];
    for (int i = 0; i < count; i++) {
        int source = desc->descriptors[i] >= 0 ? desc->descriptors[i] : open("/dev/null", O_RDWR);
        copies[i] = source < 0 ? -1 : fcntl(source, F_DUPFD, count);
        if (copies[i] < 0) {
            return false;
        }
    }
    for (int i = 0; i < count; i++) {
        if (dup2(copies[i], i) < 0) {
            return false;
        }
    }
    closefrom(count);
    return true;
}

// The parent's handlers must not run in a child that shares its memory.
static void reset_signals(void) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            action.sa_handler != SIG_DFL) {
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        }
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

// Runs between vfork and exec, on the parent's memory: system calls only.
__attribute__((noreturn, noinline)) static void become_child(const ff_spawn_desc *desc,
                                                             pid_t parent, volatile int *failure) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
        arrange_descriptors(desc)) {
        reset_signals();
        execve(desc->arguments[0], (char *const *)desc->arguments,
               (char *const *)desc->environment);
    }
    *failure = errno;
    _exit(EXIT_NOT_STARTED);
}

// posix_spawn cannot ask for the death signal, and fork would copy a large daemon's page tables.
__attribute__((noinline)) static pid_t start(const ff_spawn_desc *desc, volatile int *failure) {
    pid_t parent = getpid();
    pid_t child = vfork();
    if (child == 0) {
        become_child(desc, parent, failure); // NOLINT(clang-analyzer-unix.Vfork)
    }
    if (child < 0) {
        *failure = errno;
    }
    return child;
}

bool ff_spawn(const ff_spawn_desc *desc, pid_t *child, ff_error *error) {
    ff_spawn_desc resolved = *desc;
    const char **inherited = NULL;
    if (!desc->environment) {
        inherited = environment_without_tokens();
        if (!inherited) {
            return ff_fail_memory(error);
        }
        resolved.environment = inherited;
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int failure = 0;
    pid_t started = start(&resolved, &failure);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(inherited);
    if (failure) {
        if (started > 0) {
            ff_kill_child(started);
        }
        errno = failure;
        return ff_fail_errno(error, "cannot start %s", desc->arguments[0]);
    }
    *child = started;
    return true;
}

int ff_kill_child(pid_t child) {
    int status = 0;
    if (child > 0) {
        kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    }
    return status;
}

const char *ff_exit_text(int status, char text[FF_EXIT_TEXT_SIZE]) {
    if (!WIFSIGNALED(status)) {
        snprintf(text, FF_EXIT_TEXT_SIZE, "exit status %d", WEXITSTATUS(status));
    } else if (sigabbrev_np(WTERMSIG(status))) {
        snprintf(text, FF_EXIT_TEXT_SIZE, "signal SIG%s", sigabbrev_np(WTERMSIG(status)));
    } else {
        snprintf(text, FF_EXIT_TEXT_SIZE, "signal %d", WTERMSIG(status));
    }
    return text;
}
