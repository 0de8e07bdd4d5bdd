// Shares the cores out among the workers that draw on them, so that a view alone uses them all.
#include "server/queue/state.h"

#include "server/wire/block.h"

static bool wants_cores(const ff_worker *worker) {
    if (worker->state != FF_WORKER_READY ||
        !(worker->status.is_cpu || ff_worker_traced_job(worker))) {
        return false;
    }
    const ff_slice *slice;
    TAILQ_FOREACH(slice, &worker->slices, link) {
        if (slice->reported < slice->count) {
            return true;
        }
    }
    return false;
}

void ff_threads_share_out(ff_queue *queue) {
    uint32_t busy = 0;
    for (size_t index = 0; index < queue->worker_count; index++) {
        busy += wants_cores(&queue->workers[index]);
    }
    uint32_t rank = 0;
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker *worker = &queue->workers[index];
        worker->threads = wants_cores(worker) ? ff_thread_share(queue->cores, busy, rank++) : 1;
        const ff_slice *slice;
        TAILQ_FOREACH(slice, &worker->slices, link) {
            ((ff_progress *)slice->block->memory)->threads = worker->threads;
        }
    }
}

uint32_t ff_threads_assured(const ff_worker *worker) {
    return worker->status.is_cpu ? worker->queue->plan.software_threads : 1;
}
