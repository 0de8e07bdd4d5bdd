#include "server/queue/machine.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uv.h>

#include "protocol/base/maths.h"
#include "server/system/io.h"

enum { TEXT_SIZE = 8192 };

bool ff_machine_may_have_gpu(void) {
    glob_t found;
    bool any = glob("/dev/{dri/*,nvidia*,dxg,nvhost*,mali*}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return any;
}

// A file that cannot be read is empty.
static const char *read_text(const char *folder, const char *name, char text[TEXT_SIZE]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : ff_read_all(descriptor, text, TEXT_SIZE - 1);
    ff_close(&descriptor);
    text[FF_MAX(size, 0)] = '\0';
    return text;
}

// "max" and -1 mean that there is no quota.
static double cores_of_quota(double quota, double period) {
    return quota > 0 && period > 0 ? ceil(quota / period) : INFINITY;
}

static double cores_of_group(const char *folder) {
    char text[TEXT_SIZE];
    char *period;
    double quota = strtod(read_text(folder, "cpu.max", text), &period);
    return cores_of_quota(quota, strtod(period, NULL));
}

static double read_bytes(const char *folder, const char *name) {
    char text[TEXT_SIZE];
    double bytes = strtod(read_text(folder, name, text), NULL);
    return bytes > 0 ? bytes : INFINITY;
}

static double memory_of_group(const char *folder) {
    return read_bytes(folder, "memory.max");
}

// The tightest limit of this process's group and its ancestors.
static double cgroup2_limit(double (*limit_of)(const char *folder)) {
    static const char root[] = "/sys/fs/cgroup";
    char text[TEXT_SIZE];
    char folder[PATH_MAX];
    const char *line = strstr(read_text("/proc/self", "cgroup", text), "0::");
    const char *group = line ? line + strlen("0::") : "";
    snprintf(folder, sizeof folder, "%s%.*s", root, (int)strcspn(group, "\n"), group);
    double limit = INFINITY;
    while (strlen(folder) >= strlen(root)) {
        limit = fmin(limit, limit_of(folder));
        *strrchr(folder, '/') = '\0';
    }
    return limit;
}

static double cgroup1_cores(void) {
    static const char folder[] = "/sys/fs/cgroup/cpu";
    char text[TEXT_SIZE];
    double quota = strtod(read_text(folder, "cpu.cfs_quota_us", text), NULL);
    return cores_of_quota(quota, strtod(read_text(folder, "cpu.cfs_period_us", text), NULL));
}

uint32_t ff_machine_cores(void) {
    return (uint32_t)fmin(uv_available_parallelism(),
                          fmin(cgroup2_limit(cores_of_group), cgroup1_cores()));
}

uint64_t ff_machine_memory(void) {
    double cgroup1 = read_bytes("/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return (uint64_t)fmin((double)uv_get_total_memory(),
                          fmin(cgroup2_limit(memory_of_group), cgroup1));
}

static uint64_t read_field(const char *status, const char *name, int base) {
    const char *line = strstr(status, name);
    return line ? strtoull(line + strlen(name), NULL, base) : 0;
}

uint64_t ff_machine_memory_kills(void) {
    char text[TEXT_SIZE];
    return read_field(read_text("/proc", "vmstat", text), "\noom_kill ", 10);
}

bool ff_process_inspect(pid_t pid, uint64_t *resident_bytes) {
    char folder[32];
    char status[TEXT_SIZE];
    snprintf(folder, sizeof folder, "/proc/%d", (int)pid);
    read_text(folder, "status", status);
    *resident_bytes = read_field(status, "\nVmRSS:", 10) * 1024;
    bool doomed = read_field(status, "\nShdPnd:", 16) & 1U << (SIGKILL - 1);
    return !doomed && !strstr(status, "\nState:\tZ");
}

double ff_process_cpu_seconds(pid_t pid) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
