#include "server/queue/state.h"

#include <stdlib.h>

#include "server/queue/machine.h"

// The connection credit feeds this many workers, and grows in step with more.
enum { WORKERS_PER_CREDIT = 8 };

static void fail_all_jobs(ff_queue *queue, const char *reason, const char *detail) {
    ff_error error;
    ff_error_set(&error, FF_ERR_BUSY, "%s%s", reason, detail);
    ff_job *job;
    TAILQ_FOREACH(job, &queue->jobs, link) {
        ff_job_fail(job, job->delivered, &error);
    }
}

static void close_handle(ff_queue *queue, void *handle) {
    ((uv_handle_t *)handle)->data = queue;
    uv_close(handle, ff_queue_on_handle_closed);
}

static void shut_down(ff_queue *queue) {
    queue->closed = true;
    fail_all_jobs(queue, "the daemon is shutting down", "");
    ff_jobs_deliver(queue);
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker_stop(&queue->workers[index]);
    }
    ff_encoders_run(queue);
    close_handle(queue, &queue->review);
    close_handle(queue, &queue->pump);
}

static void on_pump(uv_idle_t *pump) {
    ff_queue *queue = pump->data;
    queue->woken = false;
    if (queue->closing) {
        shut_down(queue);
        return;
    }
    const ff_error *problem;
    if (!queue->announced && ff_workers_have_started(queue, &problem)) {
        queue->announced = true;
        queue->desc.on_started(queue->desc.context, problem);
    }
    problem = ff_workers_outage(queue);
    if (problem) {
        fail_all_jobs(queue, "no worker can start: ", problem->detail);
    }
    ff_schedule(queue);
    ff_encoders_run(queue);
    ff_jobs_deliver(queue);
    if (!queue->woken) {
        uv_idle_stop(pump);
    }
}

void ff_queue_wake(ff_queue *queue) {
    queue->woken = true;
    if (!queue->closed) {
        uv_idle_start(&queue->pump, on_pump);
    }
}

bool ff_queue_create(const ff_queue_desc *desc, ff_queue **queue, ff_error *error) {
    ff_queue *made = calloc(1, sizeof *made);
    *queue = NULL;
    if (!made) {
        return ff_fail_memory(error);
    }
    made->desc = *desc;
    made->cores = ff_machine_cores();
    TAILQ_INIT(&made->jobs);
    TAILQ_INIT(&made->to_encode);
    uv_idle_init(desc->loop, &made->pump);
    uv_timer_init(desc->loop, &made->review);
    made->pump.data = made;
    made->review.data = made;
    made->references = 2;
    if (!ff_workers_start(made, error)) {
        ff_queue_close(&made);
        return false;
    }
    if (!desc->software_video) {
        ff_video_hardware_try(made);
    }
    *queue = made;
    return true;
}

void ff_queue_close(ff_queue **queue) {
    if (*queue) {
        (*queue)->closing = true;
        ff_queue_wake(*queue);
        *queue = NULL;
    }
}

void ff_queue_release(ff_queue *queue) {
    if (--queue->references == 0) {
        free(queue->workers);
        free(queue);
    }
}

void ff_queue_on_handle_closed(uv_handle_t *handle) {
    ff_queue_release(handle->data);
}

ff_account *ff_account_create(ff_queue *queue) {
    ff_account *account = malloc(sizeof *account);
    if (account) {
        *account = (ff_account){.queue = queue, .references = 1};
        queue->references++;
    }
    return account;
}

void ff_account_release(ff_account **account) {
    ff_account *released = *account;
    *account = NULL;
    if (released && --released->references == 0) {
        ff_queue_release(released->queue);
        free(released);
    }
}

ff_credit ff_account_credit(const ff_account *account) {
    const ff_queue *queue = account->queue;
    const ff_queue_limits *limits = &queue->desc.limits;
    size_t multiple =
        (FF_MIN(queue->worker_count, queue->plan.worker_count) + WORKERS_PER_CREDIT - 1) /
        WORKERS_PER_CREDIT;
    return (ff_credit){.connection_limit = limits->connection_credit * multiple,
                       .total_limit = limits->total_credit,
                       .connection_held = account->held,
                       .total_held = queue->status.bytes_in_flight};
}

void ff_stage_add(ff_stage_total *stage, uint64_t count, double seconds) {
    stage->count += count;
    stage->seconds += seconds;
}

static bool inspect(const ff_worker *worker, ff_worker_status *status) {
    *status = worker->status;
    status->ready = worker->state == FF_WORKER_READY;
    return (status->ready || worker->state == FF_WORKER_STARTING) &&
           ff_process_inspect(status->pid, &status->memory_bytes);
}

bool ff_queue_is_ready(const ff_queue *queue) {
    for (size_t index = 0; index < queue->worker_count; index++) {
        ff_worker_status status;
        if (inspect(&queue->workers[index], &status) && status.ready) {
            return true;
        }
    }
    return false;
}

ff_queue_status ff_queue_describe(const ff_queue *queue) {
    return queue->status;
}

size_t ff_queue_list_workers(const ff_queue *queue, ff_worker_status workers[FF_MAX_WORKERS]) {
    size_t count = 0;
    for (size_t index = 0; index < queue->worker_count; index++) {
        if (inspect(&queue->workers[index], &workers[count])) {
            workers[count].cpu_seconds = ff_process_cpu_seconds(workers[count].pid);
            count++;
        }
    }
    return count;
}
