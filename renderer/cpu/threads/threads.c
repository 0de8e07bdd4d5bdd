#include "renderer/cpu/threads/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "protocol/base/maths.h"

enum { STACK_BYTES = 2 << 20 };
// A view's passes follow each other sooner than a sleeping thread wakes.
static const double AWAKE_SECONDS = 200e-6;

typedef struct {
    ff_threads *pool;
    pthread_t thread;
} helper;

struct ff_threads {
    pthread_mutex_t lock;
    pthread_cond_t started;
    atomic_uint round;  // changes with each pass
    atomic_uint inside; // helpers that have joined the pass and not left it
    bool closing;

    uint32_t limit; // 0 between passes
    size_t count;
    ff_task *task;
    void *context;
    atomic_size_t next;

    uint32_t thread_count;
    helper helpers[FF_MOST_THREADS]; // the first stands for the caller
};

ff_threads *ff_threads_create(void) {
    ff_threads *self = calloc(1, sizeof *self);
    if (self) {
        pthread_mutex_init(&self->lock, NULL);
        pthread_cond_init(&self->started, NULL);
        self->thread_count = 1;
    }
    return self;
}

void ff_threads_destroy(ff_threads **threads) {
    ff_threads *self = *threads;
    if (!self) {
        return;
    }
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    self->round++;
    pthread_cond_broadcast(&self->started);
    pthread_mutex_unlock(&self->lock);
    for (uint32_t at = 1; at < self->thread_count; at++) {
        pthread_join(self->helpers[at].thread, NULL);
    }
    pthread_cond_destroy(&self->started);
    pthread_mutex_destroy(&self->lock);
    free(self);
    *threads = NULL;
}

static void drain(ff_threads *self, uint32_t thread) {
    for (size_t index = self->next++; index < self->count; index = self->next++) {
        self->task(self->context, index, thread);
    }
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void *help(void *argument) {
    ff_threads *self = ((helper *)argument)->pool;
    uint32_t thread = (uint32_t)((helper *)argument - self->helpers);
    for (unsigned seen = 0;;) {
        pthread_mutex_lock(&self->lock);
        while (self->round == seen) {
            pthread_cond_wait(&self->started, &self->lock);
        }
        seen = self->round;
        bool closing = self->closing;
        bool joins = thread < self->limit;
        self->inside += joins;
        pthread_mutex_unlock(&self->lock);
        if (closing) {
            return NULL;
        }
        if (joins) {
            drain(self, thread);
            self->inside--;
            for (double until = seconds() + AWAKE_SECONDS;
                 self->round == seen && seconds() < until;) {
                sched_yield();
            }
        }
    }
}

// Those that cannot start leave their share to the others.
static void start_helpers(ff_threads *self, uint32_t limit) {
    pthread_attr_t attributes;
    if (self->thread_count >= limit || pthread_attr_init(&attributes) != 0) {
        return;
    }
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; self->thread_count < limit; self->thread_count++) {
        helper *added = &self->helpers[self->thread_count];
        added->pool = self;
        if (pthread_create(&added->thread, &attributes, help, added) != 0) {
            break;
        }
    }
    pthread_attr_destroy(&attributes);
}

void ff_threads_run(ff_threads *threads, uint32_t limit, size_t count, ff_task *task,
                    void *context) {
    limit = (uint32_t)FF_MIN(FF_MIN(limit, FF_MOST_THREADS), count);
    if (limit <= 1) {
        for (size_t index = 0; index < count; index++) {
            task(context, index, 0);
        }
        return;
    }
    start_helpers(threads, limit);
    pthread_mutex_lock(&threads->lock);
    threads->limit = limit;
    threads->count = count;
    threads->task = task;
    threads->context = context;
    threads->next = 0;
    threads->round++;
    pthread_mutex_unlock(&threads->lock);
    pthread_cond_broadcast(&threads->started);
    drain(threads, 0);
    pthread_mutex_lock(&threads->lock);
    threads->limit = 0;
    pthread_mutex_unlock(&threads->lock);
    while (threads->inside) {
        sched_yield();
    }
}
