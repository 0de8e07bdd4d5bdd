// What the machine and its processes say about themselves in /dev, /proc and /sys.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// False if there is no device file through which a driver could reach a GPU.
bool ff_machine_may_have_gpu(void);

// Those that this process may run on, or fewer under a cgroup's quota.
uint32_t ff_machine_cores(void);

// Its bytes of memory, or fewer under a cgroup's limit.
uint64_t ff_machine_memory(void);

// Processes that the kernel has killed for want of memory since it started.
uint64_t ff_machine_memory_kills(void);

// False if the process has been killed, even if it has not yet gone.
bool ff_process_inspect(pid_t pid, uint64_t *resident_bytes);
// The processor time of all its threads so far; 0 if it has gone.
double ff_process_cpu_seconds(pid_t pid);
