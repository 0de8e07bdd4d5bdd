// Chooses the devices and starts a worker on each, all at once.
#include "server/queue/state.h"

#include <stdlib.h>

#include "server/queue/machine.h"
#include "server/system/log.h"
#include "server/system/process.h"

// Once every worker has failed to start this often in a row, requests stop waiting for one.
enum { HOPELESS_START_FAILURES = 4 };

enum { SPARE_WORKERS = 3 };

typedef struct {
    uv_work_t work;
    ff_queue *queue;
    cJSON *listing;
    ff_error error;
} survey;

static ff_device_wishes wishes_of(const ff_queue *queue) {
    const ff_queue_desc *desc = &queue->desc;
    return (ff_device_wishes){desc->devices, desc->require_gpu, desc->workers, queue->cores};
}

static bool start_workers(ff_queue *queue, const cJSON *listing, ff_error *error) {
    ff_device_wishes wishes = wishes_of(queue);
    if (!ff_devices_plan(&wishes, listing, &queue->plan, error)) {
        return false;
    }
    if (queue->plan.fell_back) {
        const char *problem = cJSON_GetStringValue(ff_json_member(listing, "problem"));
        ff_log(FF_LOG_WARNING, "no GPU was found, so rendering is in software",
               FF_LOG_NUMBER("workers", queue->plan.worker_count), FF_LOG_TEXT("detail", problem));
    }
    const size_t spares = queue->desc.no_spare_workers ? 0 : SPARE_WORKERS;
    queue->place_count = FF_MIN(queue->plan.worker_count + spares, FF_MAX_WORKERS);
    queue->workers = calloc(queue->place_count, sizeof *queue->workers);
    if (!queue->workers) {
        return ff_fail_memory(error);
    }
    queue->worker_count = queue->plan.worker_count;
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker_start(&queue->workers[index], queue, queue->plan.devices[index]);
    }
    return true;
}

static void list_devices(uv_work_t *work) {
    survey *self = (survey *)work;
    self->listing = ff_devices_list(self->queue->program, &self->error);
}

static void on_devices_listed(uv_work_t *work, int status) {
    (void)status;
    survey *self = (survey *)work;
    ff_queue *queue = self->queue;
    if (!queue->closing && !(self->listing && start_workers(queue, self->listing, &self->error))) {
        queue->start_problem = self->error;
        ff_queue_wake(queue);
    }
    cJSON_Delete(self->listing);
    free(self);
    ff_queue_release(queue);
}

bool ff_workers_start(ff_queue *queue, ff_error *error) {
    if (!ff_find_program("farframe-worker", queue->program, error)) {
        return false;
    }
    ff_device_wishes wishes = wishes_of(queue);
    if (!ff_devices_need_listing(&wishes, ff_machine_may_have_gpu())) {
        return start_workers(queue, NULL, error);
    }
    survey *self = calloc(1, sizeof *self);
    if (!self) {
        return ff_fail_memory(error);
    }
    self->queue = queue;
    queue->references++;
    uv_queue_work(queue->desc.loop, &self->work, list_devices, on_devices_listed);
    return true;
}

bool ff_workers_have_started(const ff_queue *queue, const ff_error **problem) {
    *problem = &queue->start_problem;
    if (queue->worker_count == 0) {
        return queue->start_problem.code != FF_OK;
    }
    bool any_ready = false;
    for (size_t index = 0; index < queue->worker_count; index++) {
        const ff_worker *worker = &queue->workers[index];
        if (worker->state != FF_WORKER_READY && worker->start_failures == 0) {
            return false;
        }
        any_ready |= worker->state == FF_WORKER_READY;
    }
    *problem = any_ready ? NULL : &queue->workers[0].problem;
    return true;
}

const ff_error *ff_workers_outage(const ff_queue *queue) {
    for (size_t index = 0; index < FF_MIN(queue->worker_count, queue->plan.worker_count); index++) {
        if (queue->workers[index].start_failures < HOPELESS_START_FAILURES) {
            return NULL;
        }
    }
    return queue->worker_count > 0 ? &queue->workers[0].problem : NULL;
}
