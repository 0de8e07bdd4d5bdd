#include "server/importer/confine.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/base/buffer.h"
#include "protocol/base/maths.h"

// The unpacked files, the decoded arrays, and what decoders and clustering need beside them.
enum { WORKING_COPIES = 3 };
static const uint64_t spare_bytes = 2ULL << 30;

static const int free_calls[] = {
    SCMP_SYS(brk),          SCMP_SYS(munmap),          SCMP_SYS(mremap),
    SCMP_SYS(madvise),      SCMP_SYS(futex),           SCMP_SYS(set_robust_list),
    SCMP_SYS(rseq),         SCMP_SYS(sched_yield),     SCMP_SYS(sched_getaffinity),
    SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask),  SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigaltstack),  SCMP_SYS(restart_syscall), SCMP_SYS(getpid),
    SCMP_SYS(gettid),       SCMP_SYS(getrandom),       SCMP_SYS(clock_gettime),
    SCMP_SYS(exit),         SCMP_SYS(exit_group),
};

static bool lower(int resource, uint64_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = FF_MIN(limit.rlim_cur, most);
    // The hard limit is one higher so that SIGXCPU, which tells the cause, comes before SIGKILL.
    limit.rlim_max = FF_MIN(limit.rlim_max, most + (resource == RLIMIT_CPU));
    return setrlimit(resource, &limit) == 0;
}

static bool limit_resources(const ff_import_job *job) {
    uint64_t bytes = FF_MIN(job->limits.unpacked_bytes, 1ULL << 60) * WORKING_COPIES + spare_bytes;
    uint64_t cores = (uint64_t)FF_MAX(1, sysconf(_SC_NPROCESSORS_ONLN));
    return signal(SIGXFSZ, SIG_IGN) != SIG_ERR && lower(RLIMIT_CORE, 0) &&
           lower(RLIMIT_FSIZE, bytes) && lower(RLIMIT_CPU, (job->seconds + 1ULL) * cores) &&
           (FF_HAS_SHADOW_MEMORY || lower(RLIMIT_DATA, bytes));
}

static int add_rules(scmp_filter_ctx filter) {
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } guarded_calls[] = {
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDOUT_FILENO)},
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)},
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, FF_IMPORT_PRODUCT)},
        {SCMP_SYS(writev), SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)},
        {SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(clone), SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)},
        {SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid())}, // for abort
    };
    // A filter cannot see clone3's flags; on this answer glibc uses clone.
    int status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t at = 0; at < FF_COUNT(free_calls) && status == 0; at++) {
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, free_calls[at], 0);
    }
    for (size_t at = 0; at < FF_COUNT(guarded_calls) && status == 0; at++) {
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, guarded_calls[at].call, 1,
                                  guarded_calls[at].condition);
    }
    // Private anonymous memory only, which RLIMIT_DATA counts.
    return status ? status
                  : seccomp_rule_add(
                        filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2,
                        SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0),
                        SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED | MAP_ANONYMOUS, MAP_ANONYMOUS));
}

bool ff_confine(const ff_import_job *job, ff_error *error) {
    if (!limit_resources(job)) {
        return ff_fail(error, FF_ERR_INTERNAL, "the importer cannot limit its resources: %s",
                       strerror(errno));
    }
    // Calls fail instead of killing: libraries probe for files, and cope when there are none.
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? add_rules(filter) : -ENOMEM;
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    return status == 0 ||
           ff_fail(error, FF_ERR_INTERNAL, "the importer cannot confine itself with seccomp: %s",
                   strerror(-status));
}
