#include "protocol/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MOST_HELPERS = 63, HELPER_STACK = 1 << 20 };

typedef struct {
    void (*run)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} work;

static atomic_int busy_helpers;

static void drain(work *shared) {
    for (size_t index = shared->next++; index < shared->count; index = shared->next++) {
        shared->run(shared->context, index);
    }
}

static void *help(void *shared) {
    drain(shared);
    busy_helpers--;
    return NULL;
}

static int spare_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) - 1 : 0;
}

static bool start_helper(pthread_t *thread, work *shared, int spare) {
    bool started = false;
    pthread_attr_t attributes;
    if (busy_helpers++ < spare && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, HELPER_STACK);
        started = pthread_create(thread, &attributes, help, shared) == 0;
        pthread_attr_destroy(&attributes);
    }
    if (!started) {
        busy_helpers--;
    }
    return started;
}

void ff_parallel_for(size_t count, void (*run)(void *context, size_t index), void *context) {
    work shared = {run, context, count, 0};
    pthread_t helpers[MOST_HELPERS];
    size_t started = 0;
    int spare = count > 1 ? spare_cores() : 0;
    while (started < MOST_HELPERS && started + 1 < count &&
           start_helper(&helpers[started], &shared, spare)) {
        started++;
    }
    drain(&shared);
    while (started) {
        pthread_join(helpers[--started], NULL);
    }
}
