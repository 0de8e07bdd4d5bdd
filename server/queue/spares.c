// A traced view can hold its worker for minutes. Nothing else waits behind it: when all workers
// trace, a spare one is started, and the kernel shares the cores out.
#include "server/queue/state.h"

bool ff_job_is_traced(const ff_job *job) {
    const ff_maybe_uint32 *samples = &job->desc.samples;
    return job->desc.request->traced_samples > 0 && (!samples->given || samples->value > 0);
}

const ff_job *ff_worker_traced_job(const ff_worker *worker) {
    if (worker->scripting && ff_job_is_traced(worker->scripting->job)) {
        return worker->scripting->job;
    }
    const ff_slice *slice;
    TAILQ_FOREACH(slice, &worker->slices, link) {
        if (slice->reported < slice->count && !slice->job->ended && ff_job_is_traced(slice->job)) {
            return slice->job;
        }
    }
    return NULL;
}

// A job traces on no more workers than are planned, and one place is left for rasterising.
static bool may_take_another(const ff_job *job) {
    const ff_queue *queue = job->queue;
    size_t own = 0;
    size_t tracing = 0;
    for (size_t index = 0; ff_job_is_traced(job) && index < queue->worker_count; index++) {
        const ff_job *traced = ff_worker_traced_job(&queue->workers[index]);
        own += traced == job;
        tracing += traced != NULL;
    }
    return own < queue->plan.worker_count && tracing + 1 < queue->place_count;
}

bool ff_tracing_allows(const ff_worker *worker, const ff_job *job) {
    const ff_job *traced = ff_worker_traced_job(worker);
    return traced ? traced == job : !ff_job_is_traced(job) || may_take_another(job);
}

void ff_spare_start_for(const ff_job *job) {
    ff_queue *queue = job->queue;
    size_t vacant = queue->worker_count;
    for (size_t index = queue->worker_count; index-- > 0;) {
        const ff_worker *worker = &queue->workers[index];
        if (worker->state == FF_WORKER_VACANT) {
            vacant = index;
        } else if (!ff_worker_traced_job(worker)) {
            return;
        }
    }
    if (queue->worker_count == 0 || vacant == queue->place_count || !may_take_another(job)) {
        return;
    }
    if (vacant < queue->worker_count) {
        ff_worker_launch(&queue->workers[vacant]);
    } else {
        queue->worker_count++;
        ff_worker_start(&queue->workers[vacant], queue,
                        queue->plan.devices[vacant % queue->plan.worker_count]);
    }
}
