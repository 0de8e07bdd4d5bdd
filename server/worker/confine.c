#include "server/worker/confine.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "server/seccomp/filter.h"
#include "server/wire/message.h"

static bool confine_cpu(ff_error *error) {
    const scmp_datum_t writing = O_ACCMODE | O_CREAT | O_TRUNC;
    const ff_call_rule rules[] = {
        {SCMP_SYS(recvmsg), {SCMP_A0(SCMP_CMP_EQ, FF_WORKER_SOCKET)}},
        {SCMP_SYS(sendmsg), {SCMP_A0(SCMP_CMP_EQ, FF_WORKER_SOCKET)}},
        // For packs and blocks, and for Embree and the denoiser, which are loaded at their first
        // use.
        {SCMP_SYS(openat), {SCMP_A2(SCMP_CMP_MASKED_EQ, writing, O_RDONLY)}},
        {SCMP_SYS(open), {SCMP_A1(SCMP_CMP_MASKED_EQ, writing, O_RDONLY)}},
        {SCMP_SYS(access)},
        {SCMP_SYS(faccessat)},
        {SCMP_SYS(stat)},
        {SCMP_SYS(statx)},
        {SCMP_SYS(fstat)},
        {SCMP_SYS(newfstatat)},
        {SCMP_SYS(read)},
        {SCMP_SYS(pread64)},
        {SCMP_SYS(lseek)},
        {SCMP_SYS(close)},
        {SCMP_SYS(mmap)},
        {SCMP_SYS(mprotect)},
        // Those libraries ask about the machine, and for the use of its matrix registers.
        {SCMP_SYS(getdents64)},
        {SCMP_SYS(readlink)},
        {SCMP_SYS(readlinkat)},
        {SCMP_SYS(getcwd)},
        {SCMP_SYS(uname)},
        {SCMP_SYS(prlimit64), {SCMP_A0(SCMP_CMP_EQ, 0), SCMP_A2(SCMP_CMP_EQ, 0)}},
        {SCMP_SYS(sched_setaffinity), {SCMP_A0(SCMP_CMP_EQ, 0)}},
        {SCMP_SYS(nanosleep)},
        {SCMP_SYS(clock_nanosleep)},
        {SCMP_SYS(arch_prctl)},
    };
    return ff_allow_only_calls(rules, FF_COUNT(rules), error);
}

// Drivers open devices, write caches of shaders and talk to their own services at any time.
static bool confine_gl(ff_error *error) {
    const ff_call_rule rules[] = {
        {SCMP_SYS(socket), {SCMP_A0(SCMP_CMP_NE, AF_UNIX)}},
        {SCMP_SYS(io_uring_setup)},
        {SCMP_SYS(ptrace)},
        {SCMP_SYS(process_vm_readv)},
        {SCMP_SYS(process_vm_writev)},
        {SCMP_SYS(pidfd_getfd)},
        {SCMP_SYS(unshare)},
        {SCMP_SYS(setns)},
        {SCMP_SYS(mount)},
        {SCMP_SYS(fsopen)},
        {SCMP_SYS(open_tree)},
        {SCMP_SYS(open_by_handle_at)},
        {SCMP_SYS(init_module)},
        {SCMP_SYS(finit_module)},
        {SCMP_SYS(bpf)},
        {SCMP_SYS(perf_event_open)},
        {SCMP_SYS(userfaultfd)},
        {SCMP_SYS(keyctl)},
        {SCMP_SYS(add_key)},
        {SCMP_SYS(request_key)},
    };
    return ff_refuse_calls(rules, FF_COUNT(rules), error);
}

bool ff_confine_worker(bool is_cpu, ff_error *error) {
    return FF_HAS_SHADOW_MEMORY || (is_cpu ? confine_cpu(error) : confine_gl(error));
}
