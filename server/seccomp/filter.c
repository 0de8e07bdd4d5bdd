#include "server/seccomp/filter.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "protocol/base/buffer.h"

static const uint32_t REFUSE = SCMP_ACT_ERRNO(ENOSYS);

typedef struct {
    const ff_call_rule *items;
    size_t count;
} rule_list;

static int add_rules(scmp_filter_ctx filter, uint32_t action, rule_list rules) {
    int status = 0;
    for (const ff_call_rule *rule = rules.items; status == 0 && rule < rules.items + rules.count;
         rule++) {
        unsigned conditions = (rule->conditions[0].op != 0) + (rule->conditions[1].op != 0);
        status = seccomp_rule_add_array(filter, action, rule->call, conditions, rule->conditions);
    }
    return status;
}

static bool load(uint32_t usual_action, uint32_t action, rule_list common, rule_list own,
                 ff_error *error) {
    scmp_filter_ctx filter = seccomp_init(usual_action);
    int status = filter ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) : -ENOMEM;
    status = status ? status : add_rules(filter, action, common);
    status = status ? status : add_rules(filter, action, own);
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    return status == 0 ||
           ff_fail(error, FF_ERR_INTERNAL, "%s cannot confine itself with seccomp: %s",
                   program_invocation_short_name, strerror(-status));
}

bool ff_allow_only_calls(const ff_call_rule *rules, size_t count, ff_error *error) {
    const ff_call_rule computing[] = {
        {SCMP_SYS(brk)},
        {SCMP_SYS(munmap)},
        {SCMP_SYS(mremap)},
        {SCMP_SYS(madvise)},
        {SCMP_SYS(futex)},
        {SCMP_SYS(set_robust_list)},
        {SCMP_SYS(rseq)},
        {SCMP_SYS(sched_yield)},
        {SCMP_SYS(sched_getaffinity)},
        {SCMP_SYS(rt_sigaction)},
        {SCMP_SYS(rt_sigprocmask)},
        {SCMP_SYS(rt_sigreturn)},
        {SCMP_SYS(sigaltstack)},
        {SCMP_SYS(restart_syscall)},
        {SCMP_SYS(getpid)},
        {SCMP_SYS(gettid)},
        {SCMP_SYS(getrandom)},
        {SCMP_SYS(sysinfo)}, // qsort chooses its method by the memory
        // Where the kernel's clock source needs it, the vDSO makes real calls.
        {SCMP_SYS(clock_gettime)},
        {SCMP_SYS(clock_getres)},
        {SCMP_SYS(gettimeofday)},
        {SCMP_SYS(getcpu)},
        {SCMP_SYS(exit)},
        {SCMP_SYS(exit_group)},
        {SCMP_SYS(write), {SCMP_A0(SCMP_CMP_EQ, STDOUT_FILENO)}},
        {SCMP_SYS(write), {SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)}},
        {SCMP_SYS(writev), {SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)}},
        {SCMP_SYS(clone), {SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)}},
        {SCMP_SYS(tgkill), {SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid())}}, // for abort
    };
    return load(REFUSE, SCMP_ACT_ALLOW, (rule_list){computing, FF_COUNT(computing)},
                (rule_list){rules, count}, error);
}

bool ff_refuse_calls(const ff_call_rule *rules, size_t count, ff_error *error) {
    const struct scmp_arg_cmp another = SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid());
    const ff_call_rule other_processes[] = {
        {SCMP_SYS(clone), {SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0)}},
        {SCMP_SYS(clone3)}, // a filter cannot see its flags
        {SCMP_SYS(fork)},
        {SCMP_SYS(vfork)},
        {SCMP_SYS(execve)},
        {SCMP_SYS(execveat)},
        {SCMP_SYS(kill), {another}},
        {SCMP_SYS(tgkill), {another}},
        {SCMP_SYS(rt_sigqueueinfo), {another}},
        {SCMP_SYS(rt_tgsigqueueinfo), {another}},
        {SCMP_SYS(tkill)},
        {SCMP_SYS(pidfd_send_signal)},
    };
    return load(SCMP_ACT_ALLOW, REFUSE, (rule_list){other_processes, FF_COUNT(other_processes)},
                (rule_list){rules, count}, error);
}
