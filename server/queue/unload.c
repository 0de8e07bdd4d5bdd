// Takes scenes from workers: those beyond the budget, and those of a deleted asset, whose memory
// then comes back at once.
#include "server/queue/state.h"

#include "server/queue/dispose.h"

// The part of a worker's memory budget that its scenes' nodes may take.
enum { SCENE_BUDGET_DIVISOR = 4 };

static void empty_slot(ff_worker *worker, uint32_t slot, ff_buffer *messages) {
    ff_dispose_scene(worker->queue->desc.loop, &worker->slots.scenes[slot]);
    ff_message_write(messages, FF_MESSAGE_EMPTY_SLOT, slot, NULL, 0);
}

void ff_worker_drop_surplus_scenes(ff_worker *worker, ff_buffer *messages) {
    uint64_t budget = worker->queue->desc.limits.worker_memory / SCENE_BUDGET_DIVISOR;
    for (int slot; (slot = ff_slots_find_surplus(&worker->slots, budget)) >= 0;) {
        empty_slot(worker, (uint32_t)slot, messages);
    }
}

static bool is_being_drawn(const ff_queue *queue, const ff_scene *scene) {
    const ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        if (!job->ended && ff_scene_lineage(job->desc.request->scene) == ff_scene_lineage(scene)) {
            return true;
        }
    }
    return false;
}

static void unload(ff_worker *worker, const char *id) {
    ff_buffer message = {0};
    for (uint32_t slot = 0; slot < worker->slots.end; slot++) {
        const ff_scene *scene = worker->slots.scenes[slot];
        if (scene && ff_scene_uses_asset(scene, id) && !is_being_drawn(worker->queue, scene)) {
            empty_slot(worker, slot, &message);
        }
    }
    ff_message_write(&message, FF_MESSAGE_UNLOAD, 0, NULL, 0);
    ff_conduit_send(worker->conduit, &message, -1);
}

// A script that is being written counts on the slots as they are. What is missed here goes when
// its slot is next used.
void ff_queue_unload_asset(ff_queue *queue, const char *id) {
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker *worker = &queue->workers[index];
        if (worker->state == FF_WORKER_READY && !worker->scripting) {
            unload(worker, id);
        }
    }
}
