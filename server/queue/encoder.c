// Builds each drawn view's piece: on the loop if that is quick, else on libuv's threads.
#include "server/queue/state.h"

#include <stdlib.h>

#include "server/system/io.h"
#include "server/wire/block.h"

typedef struct {
    uv_work_t work;
    ff_task *task;
    ff_finished_view view;
    bool built;
    double seconds;
    ff_error error;
} encoding;

ff_finished_view ff_task_result(const ff_task *task) {
    ff_finished_view view = {task->index, task->view, task->report};
    view.lent_offsets = task->places.is_lent ? task->places.offsets : NULL;
    for (ff_output output = 0; !view.lent_offsets && output < FF_OUTPUT_COUNT; output++) {
        if (task->view->outputs & FF_BIT(output)) {
            view.planes[output] = task->slice->block->memory + task->places.offsets[output];
        }
    }
    return view;
}

static void encode(uv_work_t *work) {
    encoding *self = (encoding *)work;
    double start = ff_monotonic_seconds();
    ff_task *task = self->task;
    self->built = (!task->video || ff_task_encode_video(task, &self->view, &self->error)) &&
                  ff_reply_build(&task->job->reply, &self->view, &task->part, &self->error);
    self->seconds = ff_monotonic_seconds() - start;
}

static void conclude(const encoding *self) {
    ff_stage_add(&self->task->job->queue->status.stages.encode, 1, self->seconds);
    if (self->built) {
        ff_task_complete(self->task);
    } else {
        ff_task_fail(self->task, &self->error);
    }
}

static void on_encoded(uv_work_t *work, int status) {
    (void)status;
    encoding *self = (encoding *)work;
    ff_queue *queue = self->task->job->queue;
    queue->encodes_running--;
    ff_queue_wake(queue);
    conclude(self);
    free(self);
}

static void start_encoding(ff_task *task) {
    ff_queue *queue = task->job->queue;
    encoding *self = malloc(sizeof *self);
    if (!self) {
        ff_error error;
        (void)ff_fail_memory(&error);
        ff_task_fail(task, &error);
        return;
    }
    self->task = task;
    self->view = ff_task_result(task);
    queue->encodes_running++;
    uv_queue_work(queue->desc.loop, &self->work, encode, on_encoded);
}

static void hand_to_thread(ff_task *task) {
    if (task->job->desc.interactive) {
        start_encoding(task);
    } else {
        TAILQ_INSERT_TAIL(&task->job->queue->to_encode, task, in_line);
    }
}

void ff_encoder_accept(ff_task *task) {
    ff_job *job = task->job;
    encoding here = {.task = task, .view = ff_task_result(task)};
    task->state = FF_TASK_ENCODING;
    if (job->ended || job->desc.request->table) {
        ff_task_complete(task);
    } else if (task->video) {
        task->state = FF_TASK_DRAWN;
        ff_queue_wake(job->queue);
    } else if (ff_reply_is_quick(&job->reply, &here.view)) {
        encode(&here.work);
        conclude(&here);
    } else {
        hand_to_thread(task);
    }
}

// A view enters its video once all the views before it have been drawn, and have entered theirs.
static void advance_videos(ff_job *job) {
    for (ff_task *task = TAILQ_FIRST(&job->tasks), *next; task; task = next) {
        next = TAILQ_NEXT(task, in_job);
        if (task->state < FF_TASK_DRAWN || task->index > job->failed_view ||
            (task->state == FF_TASK_DRAWN && !ff_task_claim_video(task))) {
            return;
        }
        if (task->state == FF_TASK_DRAWN) {
            task->state = FF_TASK_ENCODING;
            hand_to_thread(task);
        }
    }
}

// One more than there are cores. The rest wait here, where a stream can pass them.
void ff_encoders_run(ff_queue *queue) {
    ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        if (job->desc.videos && !job->ended) {
            advance_videos(job);
        }
    }
    for (ff_task *task; (task = TAILQ_FIRST(&queue->to_encode));) {
        if (!task->job->ended && queue->encodes_running > queue->cores) {
            return;
        }
        TAILQ_REMOVE(&queue->to_encode, task, in_line);
        if (task->job->ended) {
            ff_task_complete(task);
        } else {
            start_encoding(task);
        }
    }
}
