// Makes a slice of a job's next tasks, takes the credit and a block for it, and sends it.
#include "server/queue/state.h"

#include <fcntl.h>
#include <stdlib.h>

#include "server/queue/dispose.h"
#include "server/system/io.h"
#include "server/wire/block.h"

// Covers the smallest block, and so bounds the number of mappings.
enum { SLICE_CHARGE = 64 << 10 };

typedef struct {
    uv_work_t work;
    ff_slice *slice;
    ff_script script;
    ff_script_result result;
    ff_error error;
    ff_script_view views[];
} scripting;

// A slice's views are drawn one after the other.
static void reserve_memory(ff_slice *slice, const ff_task *task) {
    uint64_t working = FF_MAX(slice->working_bytes, ff_task_working_bytes(task));
    slice->job->queue->status.view_memory +=
        working - slice->working_bytes + ff_task_result_bytes(task);
    slice->working_bytes = working;
    slice->result_bytes += ff_task_result_bytes(task);
}

// A view that was being drawn when a worker died goes alone, so that a second death is its own.
static size_t gather_tasks(ff_slice *slice, uint32_t views, uint64_t bytes) {
    ff_job *job = slice->job;
    size_t block_size = FF_FIRST_VIEW_OFFSET;
    for (ff_task *task; slice->count < views && (task = ff_job_next_task(job));) {
        uint64_t charge = ff_task_plane_bytes(task) + job->view_overhead;
        if (slice->count > 0 &&
            (slice->charge + charge > bytes || task->strikes > 0 || slice->tasks[0]->strikes > 0 ||
             !(ff_task_is_small(task) || ff_task_has_room(task)))) {
            break;
        }
        ff_task_take(task);
        task->slice = slice;
        if (!task->places.is_lent) {
            task->places = ff_place_planes(&task->planes, block_size);
        }
        task->charge = charge;
        task->was_sent = true;
        block_size += ff_task_plane_bytes(task);
        slice->references++;
        slice->charge += charge;
        slice->tasks[slice->count++] = task;
        reserve_memory(slice, task);
    }
    job->desc.account->held += slice->charge;
    job->queue->status.bytes_in_flight += slice->charge;
    return block_size;
}

// For a slice that was never sent. With an error, its first view fails.
static void abandon(ff_slice *slice, const ff_error *error) {
    if (error) {
        ff_slice_fail_next(slice, error);
    }
    while (slice->count > slice->reported) {
        ff_task_requeue(slice->tasks[--slice->count]);
    }
    ff_slice_retire(slice);
}

static bool attach_block(ff_slice *slice, size_t size, ff_error *error) {
    ff_worker *worker = slice->worker;
    ff_block *block = ff_block_acquire(&worker->blocks, size, error);
    if (!block) {
        return false;
    }
    if (block->descriptor >= 0) {
        ff_message_write(&worker->blocks.notices, FF_MESSAGE_MAP_BLOCK, block->id, NULL, 0);
    }
    ff_conduit_send(worker->conduit, &worker->blocks.notices, block->descriptor);
    block->descriptor = -1;
    slice->block = block;
    return true;
}

// Also takes back what an earlier client has lent, so that the worker does not keep it alive.
static bool lend_memory(ff_slice *slice, ff_error *error) {
    const ff_lent_layout *lent = &slice->job->lent;
    int descriptor = lent->is_open ? fcntl(lent->rest.descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (lent->is_open && descriptor < 0) {
        return ff_fail_errno(error, "cannot pass the lent memory to a worker");
    }
    ff_worker_lend(slice->worker, descriptor);
    return true;
}

static void send_slice(ff_slice *slice, ff_script *script) {
    ff_worker *worker = slice->worker;
    ff_job *job = slice->job;
    slice->sent_at = ff_monotonic_seconds();
    if (job->arrived_at > 0) {
        ff_stage_add(&job->queue->status.stages.wait, 1, slice->sent_at - job->arrived_at);
        job->arrived_at = 0;
    }
    ff_progress_offer((ff_progress *)slice->block->memory, slice->count);
    ff_slots_fill(&worker->slots, script->slot, script->after);
    TAILQ_INSERT_TAIL(&worker->slices, slice, link);
    ff_threads_share_out(job->queue);
    ff_worker_drop_surplus_scenes(worker, &script->messages);
    ff_conduit_send(worker->conduit, &script->messages, -1);
    if (worker->slice_count++ == 0) {
        worker->first_slice_since = slice->sent_at;
        ff_worker_watch(worker);
    }
}

static void conclude(scripting *self) {
    ff_slice *slice = self->slice;
    ff_script *script = &self->script;
    uv_loop_t *loop = slice->job->queue->desc.loop;
    bool evicts = script->before &&
                  ff_scene_lineage(script->before) != ff_scene_lineage(script->request->scene);
    bool is_written = self->result == FF_SCRIPT_WRITTEN;
    if (is_written && (!slice->worker || slice->job->ended)) {
        abandon(slice, NULL);
    } else if (is_written && lend_memory(slice, &self->error)) {
        send_slice(slice, script);
    } else {
        abandon(slice, &self->error);
    }
    if (evicts) {
        ff_dispose_scene(loop, &script->before);
    }
    ff_script_free(script);
    free(self);
}

static void write_script(uv_work_t *work) {
    scripting *self = (scripting *)work;
    self->result = ff_script_write(&self->script, false, &self->error);
}

static void on_script_written(uv_work_t *work, int status) {
    (void)status;
    scripting *self = (scripting *)work;
    if (self->slice->worker) {
        self->slice->worker->scripting = NULL;
    }
    ff_queue_wake(self->slice->job->queue);
    conclude(self);
}

static void start_script(ff_slice *slice, scripting *self) {
    for (uint32_t place = 0; place < slice->count; place++) {
        const ff_task *task = slice->tasks[place];
        self->views[place] = (ff_script_view){task->index, task->view, task->places};
    }
    self->slice = slice;
    self->script = (ff_script){.request = slice->job->desc.request,
                               .block = slice->block->id,
                               .views = self->views,
                               .view_count = slice->count};
    ff_script_choose_slot(&self->script, &slice->worker->slots);
    self->result = ff_script_write(&self->script, true, &self->error);
    if (self->result == FF_SCRIPT_TOO_LONG) {
        slice->worker->scripting = slice;
        uv_queue_work(slice->job->queue->desc.loop, &self->work, write_script, on_script_written);
    } else {
        conclude(self);
    }
}

void ff_dispatch_slice(ff_job *job, ff_worker *worker, uint32_t views, uint64_t bytes,
                       bool was_due) {
    ff_error error;
    ff_slice *slice = malloc(sizeof *slice + views * sizeof *slice->tasks);
    scripting *self = malloc(sizeof *self + views * sizeof *self->views);
    if (!slice || !self) {
        free(slice);
        free(self);
        (void)ff_fail_memory(&error);
        ff_job_fail(job, ff_job_next_task(job)->index, &error);
        return;
    }
    *slice = (ff_slice){
        .references = 1, .job = job, .worker = worker, .charge = SLICE_CHARGE, .was_due = was_due};
    job->references++;
    job->queue->due_slice_is_out |= was_due;
    if (attach_block(slice, gather_tasks(slice, views, bytes), &error)) {
        start_script(slice, self);
    } else {
        abandon(slice, &error);
        free(self);
    }
}
