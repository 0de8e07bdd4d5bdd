// A slice once it has been sent: its results, its withdrawal, and what follows a worker's death.
#include "server/queue/state.h"

#include <stdlib.h>
#include <string.h>

#include "server/wire/block.h"

// A view is given up at its second crash. A kill from outside says little about it, but may be a
// watchdog's answer to the view's appetite, so it cannot be retried for ever.
enum { FATAL_STRIKES = 8, CRASH_STRIKES = 4, DOUBTFUL_STRIKES = 2, KILL_STRIKES = 1 };

static ff_progress *progress_of(const ff_slice *slice) {
    return (ff_progress *)slice->block->memory;
}

static void refund(ff_slice *slice, uint64_t bytes) {
    slice->charge -= bytes;
    slice->job->desc.account->held -= bytes;
    slice->job->queue->status.bytes_in_flight -= bytes;
    ff_queue_wake(slice->job->queue);
}

void ff_slice_release(ff_slice *slice) {
    if (--slice->references == 0) {
        refund(slice, slice->charge);
        slice->job->queue->status.view_memory -= slice->result_bytes;
        ff_block_release(&slice->block);
        ff_job_release(slice->job);
        free(slice);
    }
}

void ff_slice_retire(ff_slice *slice) {
    if (slice->sent_at > 0) {
        TAILQ_REMOVE(&slice->worker->slices, slice, link);
        slice->worker->slice_count--;
    }
    if (slice->was_due) {
        slice->job->queue->due_slice_is_out = false;
    }
    slice->job->queue->status.view_memory -= slice->working_bytes;
    slice->worker = NULL;
    ff_slice_release(slice);
}

uint32_t ff_slice_claimed(const ff_slice *slice) {
    return FF_CLAMP(ff_progress_claimed(progress_of(slice)), slice->reported, slice->count);
}

double ff_slice_claimed_at(const ff_slice *slice) {
    return progress_of(slice)->claimed_at;
}

// From the back, so that each task goes to the front of its job's line.
static ff_task *pop_task(ff_slice *slice) {
    ff_task *task = slice->tasks[--slice->count];
    refund(slice, task->charge);
    uint64_t working = slice->count == 0 ? slice->working_bytes : 0;
    slice->job->queue->status.view_memory -= working + ff_task_result_bytes(task);
    slice->working_bytes -= working;
    slice->result_bytes -= ff_task_result_bytes(task);
    return task;
}

void ff_slice_withdraw(ff_slice *slice, uint32_t kept) {
    uint32_t left = ff_progress_withdraw(progress_of(slice), kept);
    while (slice->count > FF_MAX(left, slice->reported)) {
        ff_task_requeue(pop_task(slice));
    }
}

static bool begins_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0) {
        starts++;
    }
    return *starts != NULL;
}

// The renderer points into the view or the scene; the client needs a pointer into its request.
static void place_in_request(ff_error *error, const ff_request *request, uint32_t view) {
    static const char *const of_view[] = {"/camera", "/effects", "/insets", NULL};
    static const char *const of_scene[] = {"/nodes", "/lights", "/materials", "/environment", NULL};
    if (begins_with_any(error->pointer, of_scene)) {
        ff_error_prefix(error, "scene");
    } else if (request->row_views > 1 && begins_with_any(error->pointer, of_view)) {
        ff_error_prefix(error, "%zu", view % request->row_views);
        ff_error_prefix(error, "views");
    }
}

void ff_slice_fail_next(ff_slice *slice, const ff_error *error) {
    if (slice->reported < slice->count) {
        ff_task_fail(slice->tasks[slice->reported++], error);
    }
}

bool ff_slice_take_result(ff_slice *slice, const ff_message *message) {
    if (slice->reported == slice->count) {
        return false;
    }
    ff_task *task = slice->tasks[slice->reported];
    ff_error error;
    switch (message->kind) {
    case FF_MESSAGE_VIEW_DONE:
        task->report = ff_message_read_report(message, &error);
        if (!task->report) {
            ff_slice_fail_next(slice, &error);
            return true;
        }
        slice->reported++;
        slice->drawn++;
        ff_encoder_accept(task);
        return true;
    case FF_MESSAGE_VIEW_FAILED:
        if (!ff_message_read_error(message, &error)) {
            return false;
        }
        place_in_request(&error, slice->job->desc.request, task->index + (message->subject != 0));
        ff_slice_fail_next(slice, &error);
        return true;
    case FF_MESSAGE_VIEW_MISSING:
        slice->reported++;
        ff_supply_packs(task, slice, message->payload);
        return true;
    default:
        return false;
    }
}

static void retry(ff_task *task, uint32_t strikes, const char *cause) {
    task->strikes += strikes;
    if (task->strikes < FATAL_STRIKES) {
        task->job->queue->status.views_retried += strikes > 0;
        ff_task_requeue(task);
        return;
    }
    ff_error error;
    ff_error_set(&error, FF_ERR_RENDERER_CRASHED,
                 "view %u crashed the renderer again when it was retried alone: %s", task->index,
                 cause);
    ff_task_fail(task, &error);
}

static uint32_t count_strikes(ff_loss loss, bool was_claimed, bool was_next) {
    if (loss == FF_LOSS_CRASHED) {
        // The next view is in doubt too: the crash may have come from its block.
        return was_claimed ? CRASH_STRIKES : was_next ? DOUBTFUL_STRIKES : 0;
    }
    return loss == FF_LOSS_KILLED && was_claimed ? KILL_STRIKES : 0;
}

void ff_slices_recover(ff_worker *worker, ff_loss loss, const char *cause) {
    bool is_first = true;
    for (ff_slice *slice = TAILQ_FIRST(&worker->slices), *next; slice; slice = next) {
        next = TAILQ_NEXT(slice, link);
        uint32_t claimed = ff_slice_claimed(slice);
        while (slice->count > slice->reported) {
            ff_task *task = pop_task(slice);
            bool was_next = is_first && slice->count == slice->reported;
            retry(task, count_strikes(loss, slice->count < claimed, was_next), cause);
        }
        ff_slice_retire(slice);
        is_first = false;
    }
}
