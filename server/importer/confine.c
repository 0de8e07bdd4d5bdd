#include "server/importer/confine.h"

#include <errno.h>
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

bool ff_confine(const ff_import_job *job, ff_error *error) {
    if (!limit_resources(job)) {
        return ff_fail(error, FF_ERR_INTERNAL, "the importer cannot limit its resources: %s",
                       strerror(errno));
    }
    const ff_call_rule rules[] = {
        {SCMP_SYS(write), {SCMP_A0(SCMP_CMP_EQ, FF_IMPORT_PRODUCT)}},
        {SCMP_SYS(mprotect), {SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)}},
        // Private anonymous memory only, which RLIMIT_DATA counts.
        {SCMP_SYS(mmap),
         {SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0),
          SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED | MAP_ANONYMOUS, MAP_ANONYMOUS)}},
    };
    return ff_allow_only_calls(rules, FF_COUNT(rules), error);
}
