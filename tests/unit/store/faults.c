#include "tests/unit/store/faults.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

// One for each thread, so that only the thread that plans a fault meets it.
static _Thread_local struct {
    fault kind;
    int calls_left;
    char trace[64];
} plan;

void plan_fault(fault kind, int calls) {
    plan.kind = kind;
    plan.calls_left = calls;
    memset(plan.trace, 0, sizeof plan.trace);
}

bool fault_has_begun(void) {
    return plan.calls_left < 0;
}

const char *call_trace(void) {
    return plan.trace;
}

static bool fails(char letter, bool needs_room) {
    size_t length = strlen(plan.trace);
    if (length + 1 < sizeof plan.trace) {
        plan.trace[length] = letter;
    }
    if (plan.kind == NO_FAULT || plan.calls_left-- > 0) {
        return false;
    }
    if (plan.kind == KILLED) {
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return needs_room;
}

// The linker's --wrap gives these their names.
#define WRAPPED(type, name, ...)                                                                   \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

WRAPPED(ssize_t, write, int file, const void *data, size_t size) {
    if (plan.kind != NO_FAULT && plan.calls_left == 0) {
        real_write(file, data, size / 2);
    }
    return fails('W', true) ? -1 : real_write(file, data, size);
}

// Only a power cut could tell these two from the real ones, which are slow.
WRAPPED(int, fdatasync, int file) {
    return fails('F', true) || file < 0 ? -1 : 0;
}

WRAPPED(int, fsync, int folder) {
    return fails('D', false) || folder < 0 ? -1 : 0;
}

WRAPPED(int, mkdirat, int root, const char *path, mode_t mode) {
    return fails('M', true) ? -1 : real_mkdirat(root, path, mode);
}

WRAPPED(int, renameat, int from_root, const char *from, int to_root, const char *to) {
    return fails('R', true) ? -1 : real_renameat(from_root, from, to_root, to);
}

WRAPPED(int, unlinkat, int root, const char *path, int flags) {
    return fails('U', false) ? -1 : real_unlinkat(root, path, flags);
}
