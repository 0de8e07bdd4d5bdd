// A view can hold its worker for seconds, and a traced one for minutes. Short views do not wait for
// that: when all workers are held, a spare one is started, and the kernel shares the cores out.
#include "server/queue/state.h"

static const double SLOW_SECONDS = 0.2;

// Before any of a job's views is measured, one of this size is taken to be slow.
enum { SLOW_PIXELS = 4 << 20 };

bool ff_job_is_traced(const ff_job *job) {
    const ff_maybe_uint32 *samples = &job->desc.samples;
    return job->desc.request->traced_samples > 0 && (!samples->given || samples->value > 0);
}

void ff_job_note_view(ff_job *job, const ff_view *view) {
    job->may_be_slow |=
        view->effects.best || (uint64_t)view->camera.width * view->camera.height >= SLOW_PIXELS;
}

void ff_job_note_seconds(ff_job *job, double view_seconds) {
    job->may_be_slow = job->is_slow = view_seconds > SLOW_SECONDS;
}

static bool is_live_trace(const ff_job *job) {
    return !job->ended && ff_job_is_traced(job);
}

static bool may_be_slow(const ff_job *job) {
    return job->may_be_slow && !ff_job_is_traced(job);
}

static bool holds_its_worker(const ff_job *job) {
    return job->is_slow || is_live_trace(job);
}

// The first job of that kind of which the worker has views to draw, or NULL.
static const ff_job *find_job(const ff_worker *worker, bool (*is_of_kind)(const ff_job *job)) {
    const ff_slice *slice;
    TAILQ_FOREACH(slice, &worker->slices, link) {
        if (slice->reported < slice->count && is_of_kind(slice->job)) {
            return slice->job;
        }
    }
    return worker->scripting && is_of_kind(worker->scripting->job) ? worker->scripting->job : NULL;
}

const ff_job *ff_worker_traced_job(const ff_worker *worker) {
    return find_job(worker, is_live_trace);
}

bool ff_is_any_worker_held(const ff_queue *queue) {
    for (size_t index = 0; index < queue->worker_count; index++) {
        if (find_job(&queue->workers[index], holds_its_worker)) {
            return true;
        }
    }
    return false;
}

// A traced job has no more workers than are planned, and nor have all slow jobs together. The last
// place is left for short views, or for a slow one while all others trace.
static bool may_take_another(const ff_job *job) {
    const ff_queue *queue = job->queue;
    const bool is_traced = ff_job_is_traced(job);
    if (queue->desc.no_spare_workers || (!is_traced && !job->may_be_slow)) {
        return true;
    }
    size_t own = 0;
    size_t taken = 0;
    for (size_t index = 0; index < queue->worker_count; index++) {
        const ff_job *traced = ff_worker_traced_job(&queue->workers[index]);
        const ff_job *slow = find_job(&queue->workers[index], may_be_slow);
        own += is_traced ? traced == job : slow != NULL;
        taken += traced || slow;
    }
    return own < queue->plan.worker_count &&
           (taken + 1 < queue->place_count || (!is_traced && own == 0));
}

bool ff_worker_is_spare(const ff_worker *worker) {
    return (size_t)(worker - worker->queue->workers) >= worker->queue->plan.worker_count;
}

bool ff_long_views_allow(const ff_worker *worker, const ff_job *job) {
    const ff_job *traced = ff_worker_traced_job(worker);
    if (traced) {
        return traced == job;
    }
    if (ff_worker_is_spare(worker) && !ff_is_any_worker_held(worker->queue)) {
        return false;
    }
    return (may_be_slow(job) && find_job(worker, may_be_slow)) || may_take_another(job);
}

void ff_spare_start_for(const ff_job *job) {
    ff_queue *queue = job->queue;
    size_t vacant = queue->worker_count;
    for (size_t index = queue->worker_count; index-- > 0;) {
        const ff_worker *worker = &queue->workers[index];
        if (worker->state == FF_WORKER_VACANT) {
            vacant = index;
        } else if (!find_job(worker, holds_its_worker)) {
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

// A GPU claims a slice's views early, so a view's age counts from the latest claim.
static void note_age(const ff_worker *worker, double now) {
    const ff_slice *slice = TAILQ_FIRST(&worker->slices);
    if (worker->state == FF_WORKER_READY && slice && slice->reported < slice->count) {
        double age = now - fmax(worker->first_slice_since, ff_slice_claimed_at(slice));
        if (age > SLOW_SECONDS) {
            ff_job_note_seconds(slice->job, age);
        }
    }
}

void ff_spares_review(ff_queue *queue, double now) {
    for (size_t index = 0; index < queue->worker_count; index++) {
        note_age(&queue->workers[index], now);
    }
    for (size_t index = 0; index < queue->worker_count; index++) {
        const ff_slice *first = TAILQ_FIRST(&queue->workers[index].slices);
        const ff_slice *slice = first && first->job->is_slow ? TAILQ_NEXT(first, link) : NULL;
        for (; slice; slice = TAILQ_NEXT(slice, link)) {
            if (slice->count > 0) {
                ff_spare_start_for(slice->job);
            }
        }
    }
}
