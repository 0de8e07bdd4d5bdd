// Threads for what would block the loop. Each kind of work has threads of its own, so that a slow
// kind cannot starve another, or the encoders on libuv's pool. Loop thread only.
#pragma once

#include <uv.h>

#include "protocol/base/error.h"

typedef enum {
    FF_LANE_QUICK,  // small JSON, and reads of the store
    FF_LANE_BULK,   // large JSON
    FF_LANE_DISK,   // writes to the store
    FF_LANE_IMPORT, // whatever waits for an importer
    FF_LANE_COUNT
} ff_lane;

// The caller's storage, in use until `done` is called.
typedef struct ff_task {
    void (*work)(void *context); // on a thread
    void (*done)(void *context); // afterwards, on the loop
    void *context;
    struct ff_task *next;
} ff_task;

typedef struct ff_pool ff_pool;

ff_pool *ff_pool_create(uv_loop_t *loop, ff_error *error);
void ff_pool_run(ff_pool *pool, ff_lane lane, ff_task *task);
// For work whose end nobody waits for. Without memory for a task, it runs at once.
void ff_pool_detach(ff_pool *pool, ff_lane lane, void (*work)(void *context), void *context);
// Tasks that are waiting or running.
size_t ff_pool_backlog(const ff_pool *pool, ff_lane lane);
// Once no task is left. The memory goes when the loop has closed the pool's handle.
void ff_pool_destroy(ff_pool **pool);
