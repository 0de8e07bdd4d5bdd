// Threads that share out the pieces of one pass after another. They start when they are first
// needed.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FF_MOST_THREADS = 256 };

typedef struct ff_threads ff_threads;

// NULL if there is no memory.
ff_threads *ff_threads_create(void);
void ff_threads_destroy(ff_threads **threads);

// `thread` is below the limit, and no two calls have the same one at once. The caller's is 0.
typedef void ff_task(void *context, size_t index, uint32_t thread);

// Calls `task` for each index below `count`, starting them in order on up to `limit` threads, and
// returns when all are done. The caller works too, so it cannot fail.
void ff_threads_run(ff_threads *threads, uint32_t limit, size_t count, ff_task *task,
                    void *context);
