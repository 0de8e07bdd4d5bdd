// A request from its submission to its last piece, and the tasks that its views become.
#include "server/queue/state.h"

#include <stdlib.h>
#include <string.h>

#include "server/queue/dispose.h"
#include "server/system/budget.h"
#include "server/system/io.h"
#include "server/wire/block.h"

// A task, its view and its report, until a finished view gives a better figure.
enum { TASK_BYTES = 6 << 10 };

// Of the views that a batch delivers at once, unless one alone has more.
enum { RUN_BYTES = 16 << 20 };

// A view that did not wait meets its worker's deadline first, which also ends a hung process.
static const double TIMEOUT_GRACE_SECONDS = 0.05;

static ff_task *create_task(ff_job *job, ff_task_state state) {
    ff_task *task = calloc(1, sizeof *task);
    if (task) {
        task->job = job;
        task->state = state;
        job->references++;
    }
    return task;
}

static void leave_slice(ff_task *task) {
    if (task->slice) {
        ff_slice_release(task->slice);
        task->slice = NULL;
    }
}

static void destroy_task(ff_task *task) {
    ff_job *job = task->job;
    if (task->state == FF_TASK_WAITING) {
        ff_task_take(task);
    }
    if (task->state != FF_TASK_DELIVERED) {
        TAILQ_REMOVE(&job->tasks, task, in_job);
    }
    leave_slice(task);
    ff_task_leave_video(task);
    ff_task_unpin_packs(task);
    ff_reply_part_free(&task->part);
    free(task->report);
    free(task->view);
    free(task);
    ff_job_release(job);
}

void ff_job_release(ff_job *job) {
    if (--job->references > 0) {
        return;
    }
    ff_dispose_request(job->queue->desc.loop, &job->desc.request);
    ff_videos_release(&job->desc.videos);
    ff_account_release(&job->desc.account);
    ff_reply_index_free(&job->index);
    ff_lent_layout_close(&job->lent);
    free((char *)job->reply.members);
    free((char *)job->reply.revision);
    free(job);
}

static bool admit(ff_queue *queue, const ff_request *request, ff_error *error) {
    const ff_queue_limits *limits = &queue->desc.limits;
    ff_queue_status *status = &queue->status;
    if (status->queued_requests >= limits->queued_requests) {
        return ff_fail(error, FF_ERR_BUSY, "the queue is full: queued_requests is %llu",
                       (unsigned long long)limits->queued_requests);
    }
    // A request that could never fit is taken when it is alone, or its retries would be in vain.
    if (status->queued_views > 0 &&
        status->queued_views + request->view_count > limits->queued_views) {
        return ff_fail(error, FF_ERR_BUSY, "the queue is full: queued_views is %llu",
                       (unsigned long long)limits->queued_views);
    }
    if (!ff_budget_admits(request->memory, status->queued_bytes, limits->queued_bytes)) {
        return ff_fail(error, FF_ERR_BUSY, "the queue is full: queued_bytes is %llu",
                       (unsigned long long)limits->queued_bytes);
    }
    return true;
}

static ff_job *create_job(ff_queue *queue, const ff_job_desc *desc) {
    ff_job *job = calloc(1, sizeof *job);
    char *members = desc->members ? strdup(desc->members) : NULL;
    char *revision = desc->revision ? strdup(desc->revision) : NULL;
    ff_lent_layout lent = {0};
    if (!job || (desc->members && !members) || (desc->revision && !revision) ||
        !ff_lent_layout_open(&lent, &desc->memory, desc->request)) {
        ff_lent_layout_close(&lent);
        free(members);
        free(revision);
        free(job);
        return NULL;
    }
    const ff_request *request = desc->request;
    double longest = (double)queue->desc.limits.view_seconds;
    job->queue = queue;
    job->references = 1;
    job->desc = *desc;
    job->lent = lent;
    job->desc.account->references++;
    job->reply = (ff_reply_desc){request, desc->form, members, revision};
    TAILQ_INIT(&job->tasks);
    TAILQ_INIT(&job->waiting);
    job->failed_view = UINT32_MAX;
    job->arrived_at = ff_monotonic_seconds();
    job->waiting_since = job->arrived_at + desc->delay;
    job->timeout = request->timeout > 0 ? fmin(request->timeout, longest) : longest;
    job->view_cost = desc->interactive ? queue->stream_cost : 0;
    job->view_overhead = TASK_BYTES + (request->tag ? strlen(request->tag) : 0);
    return job;
}

bool ff_queue_submit(ff_queue *queue, const ff_job_desc *desc, ff_job **job, ff_error *error) {
    ff_request *request = desc->request;
    ff_videos *reserved = NULL;
    bool admitted = admit(queue, request, error) &&
                    (desc->videos || ff_videos_reserve(queue, request, &reserved, error));
    *job = admitted ? create_job(queue, desc) : NULL;
    if (!*job) {
        queue->status.requests_refused++;
        ff_videos_give_up(&reserved);
        ff_dispose_request(queue->desc.loop, &request);
        return admitted && ff_fail_memory(error);
    }
    (*job)->reserved = reserved;
    (*job)->desc.videos = ff_videos_retain(reserved ? reserved : desc->videos);
    queue->status.queued_requests++;
    queue->status.queued_views += request->view_count;
    queue->status.queued_bytes += request->memory;
    TAILQ_INSERT_TAIL(&queue->jobs, *job, link);
    ff_queue_wake(queue);
    return true;
}

static void withdraw_slices(const ff_job *job) {
    for (size_t index = 0; index < job->queue->worker_count; index++) {
        ff_worker *worker = &job->queue->workers[index];
        ff_slice *slice;
        TAILQ_FOREACH(slice, &worker->slices, link) {
            if (slice->job == job) {
                ff_slice_withdraw(slice, 0);
                ((ff_progress *)slice->block->memory)->abandoned = true;
                ff_worker_watch(worker);
            }
        }
    }
}

// Tasks that a worker or an encoder has are freed when they come back.
static void end_job(ff_job *job) {
    ff_queue_status *status = &job->queue->status;
    job->ended = true;
    job->ended_at = ff_monotonic_seconds();
    status->queued_requests--;
    status->queued_bytes -= job->desc.request->memory;
    status->queued_views -= job->desc.request->view_count - job->delivered;
    withdraw_slices(job);
    ff_videos_give_up(&job->reserved);
    for (ff_task *task = TAILQ_FIRST(&job->tasks), *next; task; task = next) {
        next = TAILQ_NEXT(task, in_job);
        if (task->state == FF_TASK_WAITING || task->state == FF_TASK_DRAWN ||
            task->state == FF_TASK_READY) {
            destroy_task(task);
        }
    }
}

void ff_job_cancel(ff_job **job) {
    ff_job *cancelled = *job;
    *job = NULL;
    if (cancelled && !cancelled->ended) {
        cancelled->queue->status.requests_cancelled++;
        cancelled->cancelled = true;
        end_job(cancelled);
        ff_queue_wake(cancelled->queue);
    }
}

void ff_job_fail(ff_job *job, uint32_t view, const ff_error *error) {
    if (view < job->failed_view) {
        job->failed_view = view;
        job->error = *error;
        ff_queue_wake(job->queue);
    }
}

// Time in which the client has not read its earlier views is its own.
void ff_job_check_timeout(ff_job *job, double now) {
    if (job->desc.request->timeout <= 0 || job->delivered == job->desc.request->view_count) {
        return;
    }
    if (job->pieces_out > 0) {
        job->waiting_since = now;
    } else if (now > job->waiting_since + job->timeout + TIMEOUT_GRACE_SECONDS) {
        ff_error error;
        ff_error_set(&error, FF_ERR_DEADLINE,
                     "the view was not drawn within its timeout of %g seconds, its wait included",
                     job->timeout);
        ff_job_fail(job, job->delivered, &error);
    }
}

static void fail_for_memory(ff_job *job, uint32_t view) {
    ff_error error;
    (void)ff_fail_memory(&error);
    ff_job_fail(job, view, &error);
}

size_t ff_job_views_left(const ff_job *job) {
    if (job->ended) {
        return 0;
    }
    if (job->failed_view == UINT32_MAX) {
        return job->waiting_count + job->desc.request->view_count - job->made;
    }
    const ff_task *first = TAILQ_FIRST(&job->waiting);
    return first && first->index < job->failed_view ? 1 : 0;
}

static void line_up(ff_task *task) {
    ff_job *job = task->job;
    task->state = FF_TASK_WAITING;
    job->waiting_count++;
    ff_task *later = TAILQ_FIRST(&job->waiting);
    while (later && later->index < task->index) {
        later = TAILQ_NEXT(later, in_line);
    }
    if (later) {
        TAILQ_INSERT_BEFORE(later, task, in_line);
    } else {
        TAILQ_INSERT_TAIL(&job->waiting, task, in_line);
    }
}

static void set_samples(ff_effects *effects, uint32_t samples) {
    effects->trace.samples = samples;
    if (samples == 0) {
        effects->trace.enabled = effects->best = false;
        effects->antialias = FF_MIN(effects->antialias, FF_ANTIALIAS_FAST);
    }
}

ff_task *ff_job_next_task(ff_job *job) {
    if (ff_job_views_left(job) == 0) {
        return NULL;
    }
    if (job->waiting_count > 0) {
        return TAILQ_FIRST(&job->waiting);
    }
    ff_error error;
    ff_view *view = ff_request_view(job->desc.request, job->made, &error);
    ff_task *task = view ? create_task(job, FF_TASK_SENT) : NULL;
    if (!task) {
        free(view);
        fail_for_memory(job, job->made);
        return NULL;
    }
    task->index = job->made++;
    task->view = view;
    task->video = ff_request_video(job->desc.request, task->index);
    if (job->desc.samples.given) {
        set_samples(&view->effects, job->desc.samples.value);
    }
    if (task->index == 0) {
        ff_job_note_view(job, view);
    }
    task->planes = ff_lay_out_planes(view);
    task->places = ff_lent_layout_place(&job->lent, job->desc.request, task->index, &task->planes);
    TAILQ_INSERT_TAIL(&job->tasks, task, in_job);
    if (!ff_task_check_size(task, &error)) {
        ff_task_fail(task, &error);
        return NULL;
    }
    line_up(task);
    return task;
}

void ff_task_take(ff_task *task) {
    TAILQ_REMOVE(&task->job->waiting, task, in_line);
    task->job->waiting_count--;
    task->state = FF_TASK_SENT;
}

void ff_task_requeue(ff_task *task) {
    if (task->job->ended) {
        destroy_task(task);
        return;
    }
    leave_slice(task);
    line_up(task);
}

void ff_task_fail(ff_task *task, const ff_error *error) {
    ff_job_fail(task->job, task->index, error);
    destroy_task(task);
}

void ff_task_complete(ff_task *task) {
    ff_job *job = task->job;
    if (job->ended) {
        destroy_task(task);
        return;
    }
    ff_task_leave_video(task);
    ff_task_unpin_packs(task);
    task->state = FF_TASK_READY;
    task->ready_at = ff_monotonic_seconds();
    job->view_overhead = FF_MAX(job->view_overhead, TASK_BYTES + ff_reply_part_size(&task->part));
    ff_queue_wake(job->queue);
}

void ff_piece_release(ff_piece *piece) {
    ff_task *task = (ff_task *)piece;
    ff_job *job = task->job;
    job->pieces_out--;
    if (!task->view) {
        job->directory_is_out = false;
        ff_queue_wake(job->queue);
    }
    double now = ff_monotonic_seconds();
    for (ff_task *next; task; task = next) {
        next = task->next_in_piece;
        if (task->view) {
            ff_stage_add(&job->queue->status.stages.send, 1, now - task->ready_at);
        }
        destroy_task(task);
    }
}

// The tasks whose turn it is: one, or of a batch all that are ready.
static size_t list_ready(const ff_job *job, ff_task *tasks[FF_MAX_SLICE_VIEWS]) {
    size_t most = job->desc.request->table ? FF_MAX_SLICE_VIEWS : 1;
    size_t count = 0;
    size_t bytes = 0;
    ff_task *task;
    TAILQ_FOREACH(task, &job->tasks, in_job) {
        bytes += ff_task_plane_bytes(task);
        if (count == most || (count > 0 && bytes > RUN_BYTES) ||
            task->index != job->delivered + count || task->state != FF_TASK_READY) {
            break;
        }
        tasks[count++] = task;
    }
    return count;
}

// Returns how many of `tasks` have a piece.
static size_t take_next_views(ff_job *job, ff_task *tasks[FF_MAX_SLICE_VIEWS]) {
    size_t count = list_ready(job, tasks);
    if (count == 0) {
        return 0;
    }
    size_t pieces = count;
    ff_error error;
    if (job->desc.request->table
            ? !ff_stack_tasks(tasks, &pieces, &error)
            : !(ff_reply_index_add(&job->index, &tasks[0]->part) || ff_fail_memory(&error))) {
        ff_job_fail(job, job->delivered, &error);
        return 0;
    }
    for (size_t at = 0; at < count; at++) {
        TAILQ_REMOVE(&job->tasks, tasks[at], in_job);
        tasks[at]->state = FF_TASK_DELIVERED;
    }
    job->delivered += count;
    job->waiting_since = fmax(job->waiting_since, tasks[count - 1]->ready_at);
    job->queue->status.queued_views -= count;
    job->queue->status.views_delivered += count;
    return pieces;
}

// These take no credit, so they go one at a time.
static ff_task *take_directory_piece(ff_job *job) {
    if (job->directory_is_out) {
        return NULL;
    }
    ff_error error;
    ff_task *task = create_task(job, FF_TASK_DELIVERED);
    if (task && ff_reply_build_directory(&job->reply, &job->index, &task->part, &error)) {
        job->directory_is_out = true;
        return task;
    }
    if (task) {
        destroy_task(task);
    }
    fail_for_memory(job, job->delivered);
    return NULL;
}

static void hand_over(ff_job *job, ff_piece *piece) {
    const ff_job_desc *desc = &job->desc;
    job->pieces_out++;
    if (job->ended || piece->buffer_count == 0) {
        ff_piece_release(piece);
        return;
    }
    ff_task_note_video_delivered((ff_task *)piece);
    bool last = piece->last;
    desc->on_piece(desc->context, piece);
    if (last && !job->ended) {
        end_job(job);
        desc->on_end(desc->context, NULL, job->delivered);
    }
}

static void deliver(ff_job *job) {
    const ff_job_desc *desc = &job->desc;
    while (!job->ended) {
        if (job->delivered >= job->failed_view) {
            job->queue->status.requests_failed++;
            end_job(job);
            desc->on_end(desc->context, &job->error, job->failed_view);
            return;
        }
        ff_task *tasks[FF_MAX_SLICE_VIEWS];
        size_t pieces = job->delivered < desc->request->view_count
                            ? take_next_views(job, tasks)
                            : (tasks[0] = take_directory_piece(job)) != NULL;
        if (pieces == 0) {
            return;
        }
        for (size_t at = 0; at < pieces; at++) {
            hand_over(job, &tasks[at]->part.piece);
        }
    }
}

void ff_jobs_deliver(ff_queue *queue) {
    for (ff_job *job = TAILQ_FIRST(&queue->jobs), *next; job; job = next) {
        deliver(job);
        next = TAILQ_NEXT(job, link);
        if (job->ended) {
            TAILQ_REMOVE(&queue->jobs, job, link);
            ff_job_release(job);
        }
    }
}
