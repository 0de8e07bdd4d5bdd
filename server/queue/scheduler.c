// Decides which job's views go to which worker next.
#include "server/queue/state.h"

#include "server/system/io.h"

// One being drawn and one waiting. Slices that were withdrawn linger until the worker skips them.
enum { SLICES_AHEAD = 2, MOST_SLICES = 4 };

// A connection's credit makes this many slices for each worker: two there, two on their way out.
enum { SLICES_IN_CREDIT = 4 };

// Between looks at what waiting changes: for the workers' sake, and for timeouts and slow views.
enum { REVIEW_MILLISECONDS = 10, WATCH_MILLISECONDS = 25 };

static const double SLICE_SECONDS = 0.02;
static const double SLICE_SECONDS_BESIDE_STREAMS = 0.005; // a GPU cannot leave a slice halfway
static const double STREAM_PAUSE_SECONDS = 0.5;           // after which a stream is not live
static const double LONGEST_QUEUE_SECONDS = 0.25;         // no bulk work is put behind more
static const double WORTH_MOVING_SECONDS = 0.002;

typedef struct {
    ff_queue *queue;
    double now;
    bool streams_are_live;
} turn;

typedef struct {
    uint32_t slices;
    double seconds; // until they should be done
} backlog;

static bool yields_to_streams(const ff_slice *slice) {
    return !slice->job->desc.interactive && !slice->was_due;
}

// For a stream, it leaves out what would be withdrawn in its favour.
static backlog measure_backlog(const turn *self, const ff_worker *worker, bool for_stream) {
    backlog total = {0};
    const ff_slice *slice;
    TAILQ_FOREACH(slice, &worker->slices, link) {
        uint32_t end =
            for_stream && yields_to_streams(slice) ? ff_slice_claimed(slice) : slice->count;
        if (end == slice->reported) {
            continue;
        }
        double cost =
            slice->job->view_cost > 0 ? slice->job->view_cost / worker->threads : SLICE_SECONDS;
        double seconds = cost * (end - slice->reported);
        if (slice == TAILQ_FIRST(&worker->slices)) {
            // A view that is overdue is expected to take as long again.
            double age = self->now - fmax(worker->first_slice_since, ff_slice_claimed_at(slice));
            seconds += fabs(cost - age) - cost;
        }
        total.slices++;
        total.seconds += seconds;
    }
    return total;
}

// While a stream is live, its worker takes no view that would hold it up for longer than one of
// its own takes.
static bool may_take(const turn *self, const ff_worker *worker, const ff_job *job) {
    const ff_queue *queue = self->queue;
    if (worker->state != FF_WORKER_READY || worker->scripting ||
        worker->slice_count >= MOST_SLICES || !ff_long_views_allow(worker, job)) {
        return false;
    }
    if (job->desc.interactive || !self->streams_are_live || worker != queue->stream_worker ||
        (job->view_cost > 0 && job->view_cost <= queue->stream_cost)) {
        return true;
    }
    for (size_t index = 0; index < queue->worker_count; index++) {
        if (&queue->workers[index] != worker && queue->workers[index].state == FF_WORKER_READY &&
            !ff_worker_traced_job(&queue->workers[index])) {
            return false;
        }
    }
    return true;
}

// The one that will be free first; of idle ones, one that has the scene.
static ff_worker *choose_worker(const turn *self, const ff_job *job) {
    bool is_stream = job->desc.interactive;
    ff_worker *best = NULL;
    double best_wait = INFINITY;
    for (size_t index = 0; index < self->queue->worker_count; index++) {
        ff_worker *worker = &self->queue->workers[index];
        if (!may_take(self, worker, job)) {
            continue;
        }
        backlog ahead = measure_backlog(self, worker, is_stream);
        if (ahead.slices >= SLICES_AHEAD || (!is_stream && ahead.seconds > LONGEST_QUEUE_SECONDS)) {
            continue;
        }
        double wait = ahead.seconds;
        if (ahead.slices == 0) {
            wait = -1 - ff_slots_hold_lineage(&worker->slots, job->desc.request->scene) -
                   (is_stream && worker == self->queue->stream_worker);
        }
        if (wait < best_wait) {
            best = worker;
            best_wait = wait;
        }
    }
    return best;
}

static bool is_delayed(const ff_job *job) {
    return job->desc.delay > 0 && ff_monotonic_seconds() < job->arrived_at + job->desc.delay;
}

// The credit and the memory may all be with later views, which wait for this one.
static bool holds_up_its_job(const ff_task *task) {
    return task->was_sent && task->index == task->job->delivered;
}

static bool can_run(ff_job *job) {
    const ff_task *task = job->awaits_packs || is_delayed(job) ? NULL : ff_job_next_task(job);
    if (!task) {
        return false;
    }
    if (holds_up_its_job(task)) {
        return true;
    }
    ff_credit credit = ff_account_credit(job->desc.account);
    return ff_credit_admits(&credit, ff_task_plane_bytes(task) + job->view_overhead);
}

static void make_way(ff_worker *worker) {
    ff_slice *slice;
    TAILQ_FOREACH(slice, &worker->slices, link) {
        if (yields_to_streams(slice)) {
            ff_slice_withdraw(slice, 0);
        }
    }
}

static uint64_t slice_bytes(const ff_credit *credit, const ff_queue *queue) {
    return credit->connection_limit / (SLICES_IN_CREDIT * queue->plan.worker_count);
}

// Credit comes back view by view. A GPU pays for each slice, so it is not sent what fits in the
// first of it: the connection has enough to write meanwhile.
static bool awaits_whole_slice(ff_job *job, const ff_worker *worker) {
    ff_credit credit = ff_account_credit(job->desc.account);
    return !worker->status.software && !job->desc.interactive && !ff_job_next_task(job)->was_sent &&
           credit.connection_held + slice_bytes(&credit, job->queue) > credit.connection_limit;
}

static void send_slice(turn *self, ff_job *job, ff_worker *worker, bool was_due) {
    ff_queue *queue = self->queue;
    if (job->desc.interactive) {
        make_way(worker);
        if (job->arrived_at > 0) {
            queue->stream_worker = worker;
        }
        queue->stream_seen_at = self->now;
        self->streams_are_live = true;
    }
    double seconds = self->streams_are_live ? SLICE_SECONDS_BESIDE_STREAMS : SLICE_SECONDS;
    uint32_t views = ff_slice_length(job->view_cost / ff_threads_assured(worker), seconds,
                                     ff_job_views_left(job), queue->plan.worker_count);
    ff_credit credit = ff_account_credit(job->desc.account);
    uint64_t bytes = slice_bytes(&credit, queue);
    ff_dispatch_slice(job, worker, views, FF_MIN(bytes, ff_credit_room(&credit)), was_due);
    TAILQ_REMOVE(&queue->jobs, job, link);
    TAILQ_INSERT_TAIL(&queue->jobs, job, link);
}

// Once a view waits for room, only small ones pass it, or it might wait for ever.
static bool has_room(ff_job *job, bool *is_awaited) {
    const ff_task *task = ff_job_next_task(job);
    if (ff_task_is_small(task) || holds_up_its_job(task)) {
        return true;
    }
    *is_awaited = *is_awaited || !ff_task_has_room(task);
    return !*is_awaited;
}

// Sends one slice of the first job of that kind that can run, which then goes to the back.
static bool serve_next(turn *self, bool streams, bool was_due) {
    bool room_is_awaited = false;
    ff_job *job;
    TAILQ_FOREACH(job, &self->queue->jobs, link) {
        if (job->desc.interactive != streams || !can_run(job) || !has_room(job, &room_is_awaited)) {
            continue;
        }
        ff_worker *worker = choose_worker(self, job);
        if (worker && awaits_whole_slice(job, worker)) {
            continue;
        }
        if (worker) {
            send_slice(self, job, worker, was_due);
            return true;
        }
        ff_spare_start_for(job);
        if (streams ||
            (!self->streams_are_live && !job->may_be_slow && !ff_is_any_worker_held(self->queue))) {
            return false; // the next job would find the same
        }
    }
    return false;
}

static void serve_all(turn *self) {
    ff_queue *queue = self->queue;
    for (bool served = true; served;) {
        bool due = ff_share_is_due(&queue->share) && !queue->due_slice_is_out;
        served = (due && serve_next(self, false, true)) || serve_next(self, true, false) ||
                 serve_next(self, false, false);
    }
}

static bool is_idle(const turn *self, const ff_worker *worker) {
    return worker->state == FF_WORKER_READY && !worker->scripting &&
           measure_backlog(self, worker, false).slices == 0;
}

static bool has_idle_taker(const turn *self, const ff_job *job) {
    for (size_t index = 0; index < self->queue->worker_count; index++) {
        const ff_worker *worker = &self->queue->workers[index];
        if (may_take(self, worker, job) && is_idle(self, worker)) {
            return true;
        }
    }
    return false;
}

// A worker keeps the view that it is about to start, so that one which hangs is found out.
static uint32_t views_to_keep(const ff_slice *slice) {
    bool is_first = slice == TAILQ_FIRST(&slice->worker->slices);
    return FF_MAX(ff_slice_claimed(slice), is_first ? slice->reported + 1 : 0);
}

static void on_review(uv_timer_t *review) {
    ff_queue_wake(review->data);
}

// Takes back views that wait at one worker while another has nothing to do: the end of a request,
// or whatever was put behind a view that turned out to be slow.
static void rebalance(turn *self) {
    ff_queue *queue = self->queue;
    ff_slice *slowest = NULL;
    double longest = -1;
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker *worker = &queue->workers[index];
        ff_slice *slice;
        TAILQ_FOREACH(slice, &worker->slices, link) {
            if (slice->count > views_to_keep(slice) && has_idle_taker(self, slice->job)) {
                double seconds = measure_backlog(self, worker, false).seconds;
                slowest = seconds >= longest ? slice : slowest;
                longest = fmax(seconds, longest);
            }
        }
    }
    if (slowest && longest >= WORTH_MOVING_SECONDS) {
        ff_slice_withdraw(slowest, views_to_keep(slowest));
        serve_all(self);
    }
    // A stream that pauses frees its worker, and that is no event either.
    if ((slowest || self->streams_are_live) && !TAILQ_EMPTY(&queue->jobs)) {
        uv_timer_start(&queue->review, on_review, REVIEW_MILLISECONDS, 0);
    }
}

void ff_schedule(ff_queue *queue) {
    double now = ff_monotonic_seconds();
    turn self = {queue, now,
                 queue->stream_worker && now - queue->stream_seen_at < STREAM_PAUSE_SECONDS};
    ff_spares_review(queue, now);
    serve_all(&self);
    for (size_t index = 0; index < queue->worker_count; index++) {
        if (is_idle(&self, &queue->workers[index])) {
            rebalance(&self);
            break;
        }
    }
    ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        ff_job_check_timeout(job, now);
        if (now < job->arrived_at + job->desc.delay) {
            uv_timer_start(&queue->review, on_review, REVIEW_MILLISECONDS, 0);
        }
    }
    if (!TAILQ_EMPTY(&queue->jobs) && !uv_is_active((uv_handle_t *)&queue->review)) {
        uv_timer_start(&queue->review, on_review, WATCH_MILLISECONDS, 0);
    }
    ff_threads_share_out(queue);
}

static bool is_bulk_waiting(const ff_queue *queue) {
    ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        if (!job->desc.interactive && can_run(job)) {
            return true;
        }
    }
    return false;
}

void ff_schedule_note(const ff_slice *slice, const ff_slice_summary *summary) {
    double seconds = summary->seconds;
    ff_job *job = slice->job;
    ff_queue *queue = job->queue;
    ff_stage_add(&queue->status.stages.render, slice->drawn, seconds);
    if (slice->drawn > 0) {
        job->view_cost = ff_revise_cost(job->view_cost, summary->thread_seconds / slice->drawn);
        ff_job_note_seconds(job, seconds / slice->drawn);
    }
    if (!job->desc.interactive) {
        ff_share_note_bulk(&queue->share, seconds, slice->was_due);
        return;
    }
    queue->stream_cost = job->view_cost;
    queue->stream_seen_at = ff_monotonic_seconds();
    if (is_bulk_waiting(queue)) {
        ff_share_note_stream(&queue->share, seconds);
    }
}
