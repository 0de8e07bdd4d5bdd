// The life of a worker's processes: starting, watching deadlines, reaping and starting again.
#include "server/queue/state.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/base/utf8.h"
#include "server/queue/dispose.h"
#include "server/queue/machine.h"
#include "server/store/packs.h"
#include "server/system/io.h"
#include "server/system/log.h"
#include "server/system/process.h"

// The blocks of one connection's credit, partly filled and rounded up, all stay as spares.
enum { SPARE_BLOCK_BYTES = 128 << 20, NUMBER_SIZE = 24, MILLISECONDS = 1000 };

static const double START_SECONDS = 120;
static const double IDLE_SECONDS = 5;      // before spare blocks are given back
static const double ABANDONED_SECONDS = 5; // for a view that nobody wants any more
static const double EXIT_SECONDS = 2;      // for a process to go
static const double HEALTHY_SECONDS = 10;  // of life, after which a death is not one of a series
static const double FIRST_REAP_SECONDS = 0.001;

static void on_timer(uv_timer_t *timer);

static void set_timer(ff_worker *worker, double seconds) {
    uv_timer_start(&worker->timer, on_timer, (uint64_t)ceil(fmax(seconds, 0) * MILLISECONDS), 0);
}

static void enter(ff_worker *worker, ff_worker_state state) {
    worker->state = state;
    worker->state_since = ff_monotonic_seconds();
    ff_queue_wake(worker->queue);
}

static void rest(ff_worker *worker) {
    enter(worker, FF_WORKER_DOWN);
    if (worker->queue->closed) {
        worker->timer.data = worker->queue;
        uv_close((uv_handle_t *)&worker->timer, ff_queue_on_handle_closed);
    } else {
        set_timer(worker, ff_respawn_delay(++worker->deaths));
    }
}

static void note_start_failure(ff_worker *worker) {
    worker->start_failures++;
    // Before the pool has started, its owner reports the problem.
    ff_log(worker->queue->announced || worker->start_failures > 1 ? FF_LOG_ERROR : FF_LOG_DEBUG,
           "a worker cannot start", FF_LOG_TEXT("device", worker->device),
           FF_LOG_FAILURE(&worker->problem));
}

static void settle_death(ff_worker *worker, int status) {
    bool killed = !worker->faulted && WIFSIGNALED(status) &&
                  (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM);
    char ending[FF_EXIT_TEXT_SIZE];
    ff_exit_text(status, ending);
    bool starved = killed && ff_machine_memory_kills() > worker->memory_kills;
    if (!worker->faulted) {
        ff_error_set(&worker->problem, FF_ERR_INTERNAL, "farframe-worker ended with %s%s", ending,
                     starved ? ", probably for want of memory" : "");
    }
    ff_slices_recover(worker, killed && !starved ? FF_LOSS_KILLED : FF_LOSS_CRASHED,
                      worker->problem.detail);
    if (worker->queue->closed || worker->dismissed) {
        return;
    }
    if (!worker->status.ready && !killed) {
        note_start_failure(worker);
    } else {
        ff_log(FF_LOG_WARNING, "a worker was lost", FF_LOG_NUMBER("pid", worker->status.pid),
               FF_LOG_TEXT("detail", worker->problem.detail));
    }
}

// Polls, since a process that is stuck in its driver may take any time to go.
static void reap(ff_worker *worker) {
    int status = 0;
    if (waitpid(worker->status.pid, &status, WNOHANG) != 0) {
        settle_death(worker, status);
        rest(worker);
        return;
    }
    double waited = ff_monotonic_seconds() - worker->state_since;
    if (waited > EXIT_SECONDS) {
        kill(worker->status.pid, SIGKILL);
        ff_slices_recover(worker, FF_LOSS_CRASHED, "farframe-worker stopped answering");
        if (worker->queue->closed && waited > 2 * EXIT_SECONDS) {
            rest(worker);
            return;
        }
    }
    set_timer(worker, FF_CLAMP(waited / 4, FIRST_REAP_SECONDS, 1));
}

// An idle process that is not killed exits by itself when its socket closes.
static void let_go(ff_worker *worker, bool killing) {
    if (killing) {
        kill(worker->status.pid, SIGKILL);
    }
    if (worker->status.ready && ff_monotonic_seconds() - worker->state_since > HEALTHY_SECONDS) {
        worker->deaths = 0;
    }
    ff_conduit_close(&worker->conduit);
    ff_block_pool_reset(&worker->blocks);
    for (size_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        ff_dispose_scene(worker->queue->desc.loop, &worker->slots.scenes[slot]);
    }
    if (worker->scripting) {
        worker->scripting->worker = NULL;
        worker->scripting = NULL;
    }
    enter(worker, FF_WORKER_DYING);
    set_timer(worker, 0);
}

static void on_conduit_end(void *context) {
    let_go(context, true);
}

static void note_usage(ff_worker *worker, ff_device_usage usage) {
    worker->status.gl_objects = usage.gl_objects;
    worker->status.resident_bytes = usage.resident_bytes;
}

static bool take_usage(ff_worker *worker, const ff_message *message) {
    ff_device_usage usage;
    if (!ff_message_read(message, &usage, sizeof usage)) {
        return false;
    }
    note_usage(worker, usage);
    return true;
}

static bool take_hello(ff_worker *worker, const ff_message *message) {
    ff_worker_hello hello;
    if (worker->state != FF_WORKER_STARTING || !ff_message_read(message, &hello, sizeof hello)) {
        return false;
    }
    ff_worker_status *status = &worker->status;
    status->ready = true;
    status->is_cpu = hello.is_cpu != 0;
    status->software = hello.software != 0;
    status->device = hello.device;
    note_usage(worker, hello.usage);
    snprintf(status->renderer, sizeof status->renderer, "%.*s", (int)sizeof hello.renderer,
             hello.renderer);
    ff_utf8_repair(status->renderer);
    ff_log(FF_LOG_INFO, "a worker is ready", FF_LOG_NUMBER("pid", status->pid),
           FF_LOG_TEXT("backend", ff_worker_backend(status)),
           FF_LOG_TEXT("renderer", status->renderer));
    worker->start_failures = 0;
    enter(worker, FF_WORKER_READY);
    ff_worker_watch(worker);
    return true;
}

static bool take_summary(ff_worker *worker, ff_slice *slice, const ff_message *message) {
    ff_slice_summary summary;
    if (!ff_message_read(message, &summary, sizeof summary) || slice->reported != slice->count) {
        return false;
    }
    worker->status.views += slice->drawn;
    note_usage(worker, summary.usage);
    if (slice->drawn > 0) {
        worker->deaths = 0;
    }
    ff_schedule_note(slice, &summary);
    ff_slice_retire(slice);
    worker->first_slice_since = ff_monotonic_seconds();
    ff_worker_watch(worker);
    return true;
}

static bool understand(ff_worker *worker, const ff_message *message) {
    ff_slice *slice = TAILQ_FIRST(&worker->slices);
    switch (message->kind) {
    case FF_MESSAGE_READY:
        return take_hello(worker, message);
    case FF_MESSAGE_USAGE:
        return take_usage(worker, message);
    case FF_MESSAGE_SLICE_DONE:
        return slice && take_summary(worker, slice, message);
    default:
        return slice && ff_slice_take_result(slice, message);
    }
}

static bool on_message(void *context, const ff_message *message) {
    ff_worker *worker = context;
    ff_queue_wake(worker->queue);
    if (message->kind != FF_MESSAGE_FATAL && understand(worker, message)) {
        return true;
    }
    worker->faulted = true;
    if (message->kind != FF_MESSAGE_FATAL || !ff_message_read_error(message, &worker->problem)) {
        ff_error_set(&worker->problem, FF_ERR_INTERNAL, "farframe-worker sent a wrong message");
    }
    return false;
}

static bool spawn(ff_worker *worker, ff_error *error) {
    ff_queue *queue = worker->queue;
    char threads[NUMBER_SIZE];
    char memory[NUMBER_SIZE];
    char view_memory[NUMBER_SIZE];
    // With no threads of its own, llvmpipe draws on the calling one.
    snprintf(threads, sizeof threads, "%u",
             queue->plan.software_threads > 1 ? queue->plan.software_threads : 0);
    snprintf(memory, sizeof memory, "%llu", (unsigned long long)queue->desc.limits.worker_memory);
    snprintf(view_memory, sizeof view_memory, "%llu",
             (unsigned long long)queue->desc.limits.view_memory);
    ff_conduit_handler handler = {on_message, on_conduit_end, worker};
    int descriptors[] = {-1, STDERR_FILENO, STDERR_FILENO, [FF_WORKER_SOCKET] = -1};
    if (!ff_conduit_open(queue->desc.loop, &handler, &worker->conduit,
                         &descriptors[FF_WORKER_SOCKET], error)) {
        return false;
    }
    const char *packs = ff_store_pack_folder(queue->desc.store);
    const char *arguments[] = {queue->program, "--serve",   worker->device, threads,
                               memory,         view_memory, packs,          NULL};
    ff_spawn_desc desc = {arguments, NULL, descriptors, FF_COUNT(descriptors)};
    bool spawned = ff_spawn(&desc, &worker->status.pid, error);
    ff_close(&descriptors[FF_WORKER_SOCKET]);
    if (!spawned) {
        ff_conduit_close(&worker->conduit);
    }
    return spawned;
}

// The status keeps the device's name from the process before.
void ff_worker_launch(ff_worker *worker) {
    worker->faulted = worker->dismissed = false;
    worker->memory_kills = ff_machine_memory_kills();
    worker->status.ready = false;
    worker->status.views = 0;
    note_usage(worker, (ff_device_usage){0});
    if (spawn(worker, &worker->problem)) {
        enter(worker, FF_WORKER_STARTING);
        set_timer(worker, START_SECONDS);
    } else {
        note_start_failure(worker);
        rest(worker);
    }
}

static double seconds_to_deadline(const ff_worker *worker, const ff_slice *slice) {
    const ff_job *job = slice->job;
    double deadline = fmax(worker->first_slice_since, ff_slice_claimed_at(slice)) + job->timeout;
    if (job->ended) {
        deadline =
            fmin(deadline, fmax(job->ended_at, worker->first_slice_since) + ABANDONED_SECONDS);
    }
    return deadline - ff_monotonic_seconds();
}

void ff_worker_watch(ff_worker *worker) {
    if (worker->state == FF_WORKER_READY) {
        const ff_slice *slice = TAILQ_FIRST(&worker->slices);
        set_timer(worker, slice ? seconds_to_deadline(worker, slice) : IDLE_SECONDS);
    }
}

void ff_worker_lend(ff_worker *worker, int descriptor) {
    if (worker->has_lent_memory || descriptor >= 0) {
        ff_buffer message = {0};
        worker->has_lent_memory = descriptor >= 0;
        ff_message_write(&message, FF_MESSAGE_LEND, worker->has_lent_memory, NULL, 0);
        ff_conduit_send(worker->conduit, &message, descriptor);
    }
}

static void check_deadline(ff_worker *worker, ff_slice *slice) {
    if (seconds_to_deadline(worker, slice) > 0) {
        ff_worker_watch(worker);
        return;
    }
    worker->faulted = true;
    if (slice->job->cancelled) {
        ff_error_set(&worker->problem, FF_ERR_DEADLINE, "it was drawing a view that nobody wants");
    } else {
        ff_error_set(&worker->problem, FF_ERR_DEADLINE,
                     "the view was not drawn within its timeout of %g seconds",
                     slice->job->timeout);
        worker->queue->status.deadline_kills++;
    }
    let_go(worker, true);
    ff_slice_fail_next(slice, &worker->problem);
    ff_slices_recover(worker, FF_LOSS_BLAMELESS, "");
}

static void on_timer(uv_timer_t *timer) {
    ff_worker *worker = timer->data;
    switch (worker->state) {
    case FF_WORKER_DOWN:
        if (ff_worker_is_spare(worker)) {
            enter(worker, FF_WORKER_VACANT);
        } else {
            worker->queue->status.worker_restarts++;
            ff_worker_launch(worker);
        }
        break;
    case FF_WORKER_VACANT:
        break;
    case FF_WORKER_STARTING:
        worker->faulted = true;
        ff_error_set(&worker->problem, FF_ERR_DEADLINE,
                     "the device %s did not open within %g seconds", worker->device, START_SECONDS);
        let_go(worker, true);
        break;
    case FF_WORKER_READY:
        if (!TAILQ_EMPTY(&worker->slices)) {
            check_deadline(worker, TAILQ_FIRST(&worker->slices));
        } else if (ff_worker_is_spare(worker) && !worker->scripting) {
            worker->dismissed = true;
            let_go(worker, false);
        } else {
            ff_block_pool_drop_spares(&worker->blocks);
            ff_conduit_send(worker->conduit, &worker->blocks.notices, -1);
            ff_worker_lend(worker, -1);
        }
        break;
    case FF_WORKER_DYING:
        reap(worker);
        break;
    }
}

void ff_worker_start(ff_worker *worker, ff_queue *queue, const char *device) {
    *worker = (ff_worker){.queue = queue, .device = device, .threads = 1};
    worker->status.is_cpu = strcmp(device, FF_CPU_DEVICE) == 0;
    worker->blocks.mapped_bytes = &queue->status.shared_bytes;
    worker->blocks.spare_budget = SPARE_BLOCK_BYTES;
    TAILQ_INIT(&worker->slices);
    uv_timer_init(queue->desc.loop, &worker->timer);
    worker->timer.data = worker;
    queue->references++;
    ff_worker_launch(worker);
}

void ff_worker_stop(ff_worker *worker) {
    if (worker->state == FF_WORKER_DOWN || worker->state == FF_WORKER_VACANT) {
        rest(worker);
    } else if (worker->state != FF_WORKER_DYING) {
        let_go(worker, worker->state == FF_WORKER_STARTING || worker->slice_count > 0);
    }
}
