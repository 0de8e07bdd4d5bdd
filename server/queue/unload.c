// Gives a deleted asset's memory back at once, even in a worker that has nothing to draw.
#include "server/queue/state.h"

#include "server/queue/dispose.h"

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
    uint32_t emptied = 0;
    for (uint32_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        ff_scene **scene = &worker->slots.scenes[slot];
        if (*scene && ff_scene_uses_asset(*scene, id) && !is_being_drawn(worker->queue, *scene)) {
            ff_dispose_scene(worker->queue->desc.loop, scene);
            emptied |= FF_BIT(slot);
        }
    }
    ff_buffer message = {0};
    ff_message_write(&message, FF_MESSAGE_UNLOAD, emptied, NULL, 0);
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
