// Has the store build the packs that a worker finds absent or damaged. The job waits meanwhile.
#include "server/queue/state.h"

#include <stdlib.h>

#include "protocol/record/record.h"
#include "server/store/packs.h"
#include "server/system/io.h"

// Builds take a thread each for as long as an import does, and encoders need the rest.
enum { MOST_BUILDS = 2 };

// Its flow target's packs, its own, and one loss to someone who empties the folder.
enum { MOST_BUILDS_A_VIEW = 3 };

struct ff_pack_pins {
    uv_work_t work;
    ff_store *store;
    int descriptor;
};

typedef struct {
    uv_work_t work;
    ff_job *job;
    uint32_t view;
    struct ff_pack_pins *pins; // the view's, which may go meanwhile
    ff_recipes *recipes;
    size_t built;
    bool failed;
    ff_error error;
} build;

static void unpin(uv_work_t *work) {
    struct ff_pack_pins *pins = (struct ff_pack_pins *)work;
    ff_store_unpin(pins->store, &pins->descriptor);
}

static void on_unpinned(uv_work_t *work, int status) {
    (void)status;
    free(work);
}

static void release_pins(const ff_queue *queue, struct ff_pack_pins **pins) {
    if (*pins) {
        uv_queue_work(queue->desc.loop, &(*pins)->work, unpin, on_unpinned);
        *pins = NULL;
    }
}

void ff_task_unpin_packs(ff_task *task) {
    release_pins(task->job->queue, &task->pins);
}

static void return_pins(build *self) {
    ff_task *task;
    TAILQ_FOREACH(task, &self->job->tasks, in_job) {
        if (task->index == self->view && task->state <= FF_TASK_SENT) {
            task->pins = self->pins;
            return;
        }
    }
    release_pins(self->job->queue, &self->pins);
}

static void build_packs(uv_work_t *work) {
    build *self = (build *)work;
    ff_store *store = self->job->queue->desc.store;
    while (self->built < self->recipes->count && !self->job->ended && !self->failed) {
        self->failed =
            !ff_store_build_pack(store, &self->recipes->items[self->built], &self->job->cancelled,
                                 &self->pins->descriptor, &self->error);
        self->built += !self->failed;
    }
}

// Jobs that found no room for a build try their views again: the same packs may be all they lack.
static void on_packs_built(uv_work_t *work, int status) {
    (void)status;
    build *self = (build *)work;
    ff_queue *queue = self->job->queue;
    return_pins(self);
    queue->builds_running--;
    queue->status.packs_built += self->built;
    if (self->failed) {
        ff_job_fail(self->job, self->view, &self->error);
    }
    self->job->builds_packs = false;
    self->job->packs_built_at = ff_monotonic_seconds();
    ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        job->awaits_packs = job->builds_packs;
    }
    ff_queue_wake(queue);
    ff_job_release(self->job);
    free(self->recipes);
    free(self);
}

static bool start_build(ff_task *task, ff_bytes record, ff_error *error) {
    ff_job *job = task->job;
    ff_recipes *recipes = ff_record_read_recipes(record, error);
    if (!recipes) {
        return false;
    }
    if (task->pack_builds++ == MOST_BUILDS_A_VIEW) {
        ff_error_set(error, FF_ERR_INTERNAL,
                     "a worker cannot read the pack of the asset %s, even after it was built again",
                     recipes->count > 0 ? recipes->items[0].asset : "");
        free(recipes);
        return false;
    }
    if (!task->pins && (task->pins = malloc(sizeof *task->pins))) {
        *task->pins = (struct ff_pack_pins){.store = job->queue->desc.store, .descriptor = -1};
    }
    build *self = task->pins ? malloc(sizeof *self) : NULL;
    if (!self) {
        free(recipes);
        return ff_fail_memory(error);
    }
    *self = (build){.job = job, .view = task->index, .pins = task->pins, .recipes = recipes};
    task->pins = NULL;
    job->references++;
    job->builds_packs = true;
    job->queue->builds_running++;
    uv_queue_work(job->queue->desc.loop, &self->work, build_packs, on_packs_built);
    return true;
}

void ff_supply_packs(ff_task *task, const ff_slice *slice, ff_bytes recipes) {
    ff_job *job = task->job;
    bool is_old_news = job->builds_packs || slice->sent_at < job->packs_built_at;
    if (!job->ended && !is_old_news && task->index < job->failed_view) {
        ff_error error;
        if (job->queue->builds_running < MOST_BUILDS && !start_build(task, recipes, &error)) {
            ff_task_fail(task, &error);
            return;
        }
        job->awaits_packs = true;
    }
    ff_task_requeue(task);
}
