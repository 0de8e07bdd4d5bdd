#include "server/daemon/daemon.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "server/system/log.h"

enum { PARENT_SIGNAL = SIGUSR2 };

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT, PARENT_SIGNAL};

typedef struct {
    const ff_options *options;
    uv_loop_t loop;
    uv_signal_t signals[FF_COUNT(STOP_SIGNALS)];
    uv_timer_t timer;
    ff_store *store;
    ff_queue *queue;
    ff_api *api;
    pid_t parent;
    enum { STARTING, SERVING, RETIRING, CLOSING } phase;
    ff_error *error; // its code stays FF_OK unless the start fails
} daemon_state;

static void close_rest(void *context) {
    daemon_state *daemon = context;
    if (daemon->queue) {
        ff_queue_close(&daemon->queue);
    }
    for (size_t i = 0; i < FF_COUNT(daemon->signals); i++) {
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    }
    uv_close((uv_handle_t *)&daemon->timer, NULL);
}

static void close_all(void *context) {
    daemon_state *daemon = context;
    if (daemon->phase == CLOSING) {
        return;
    }
    daemon->phase = CLOSING;
    uv_timer_stop(&daemon->timer);
    if (daemon->store) {
        ff_store_interrupt(daemon->store);
    }
    if (daemon->api) {
        ff_api_close(&daemon->api, close_rest, daemon);
    } else {
        close_rest(daemon);
    }
}

static void give_up_draining(uv_timer_t *timer) {
    ff_log(FF_LOG_WARNING, "work was still running at the drain timeout");
    close_all(timer->data);
}

static void drain(uv_timer_t *timer) {
    daemon_state *daemon = timer->data;
    uv_timer_start(timer, give_up_draining, (uint64_t)(daemon->options->drain_timeout * 1000), 0);
    ff_api_drain(daemon->api, close_all, daemon);
}

// A second signal does not wait.
static void on_signal(uv_signal_t *handle, int number) {
    daemon_state *daemon = handle->data;
    // The kernel also sends that one when only the thread that started us has ended.
    if (number == PARENT_SIGNAL && getppid() == daemon->parent) {
        return;
    }
    if (daemon->phase != SERVING) {
        close_all(daemon);
        return;
    }
    ff_log(FF_LOG_INFO, "draining",
           FF_LOG_TEXT("cause", number == PARENT_SIGNAL ? "parent" : sigabbrev_np(number)));
    daemon->phase = RETIRING;
    ff_api_retire(daemon->api);
    uv_timer_start(&daemon->timer, drain, (uint64_t)(daemon->options->drain_delay * 1000), 0);
}

static void announce(daemon_state *daemon) {
    const char *url = ff_api_url(daemon->api);
    daemon->phase = SERVING;
    ff_log(FF_LOG_INFO, "listening", FF_LOG_TEXT("url", url), FF_LOG_TEXT("version", FF_VERSION),
           FF_LOG_TEXT("data_dir", daemon->options->data_dir),
           FF_LOG_TEXT("store", daemon->options->store));
    printf("listening on %s\n", url);
    fflush(stdout);
}

static void on_workers_started(void *context, const ff_error *error) {
    daemon_state *daemon = context;
    if (error && daemon->phase != CLOSING) {
        *daemon->error = *error;
        close_all(daemon);
    } else if (daemon->phase == STARTING) {
        announce(daemon);
    }
}

static bool start(daemon_state *daemon, ff_error *error) {
    const ff_options *options = daemon->options;
    daemon->api = ff_api_create(&daemon->loop, &options->api, error);
    ff_store_desc store = {.directory = options->data_dir,
                           .bucket = options->store,
                           .cache_bytes = options->cache_bytes,
                           .limits = &options->api.limits,
                           .importers = (uint32_t)FF_MIN(options->importers, UINT32_MAX),
                           .import_seconds =
                               (uint32_t)FF_MIN(options->api.import_timeout, UINT32_MAX),
                           .disposable = options->is_private};
    if (!daemon->api || !ff_store_open(&store, &daemon->store, error)) {
        return false;
    }
    ff_queue_desc queue = {.loop = &daemon->loop,
                           .store = daemon->store,
                           .limits = options->api.queue_limits,
                           .devices = options->devices,
                           .require_gpu = options->require_gpu,
                           .software_video = options->software_video,
                           .workers = (uint32_t)options->workers,
                           .no_spare_workers = options->no_spare_workers,
                           .on_started = on_workers_started,
                           .context = daemon};
    return ff_queue_create(&queue, &daemon->queue, error) &&
           ff_api_serve(daemon->api, daemon->store, daemon->queue, error);
}

bool ff_daemon_run(const ff_options *options, ff_error *error) {
    daemon_state daemon = {.options = options, .parent = getppid(), .error = error};
    int status = uv_loop_init(&daemon.loop);
    if (status < 0) {
        return ff_fail(error, FF_ERR_INTERNAL, "cannot make the loop: %s", uv_strerror(status));
    }
    uv_timer_init(&daemon.loop, &daemon.timer);
    daemon.timer.data = &daemon;
    for (size_t i = 0; i < FF_COUNT(STOP_SIGNALS); i++) {
        uv_signal_init(&daemon.loop, &daemon.signals[i]);
        daemon.signals[i].data = &daemon;
        uv_signal_start(&daemon.signals[i], on_signal, STOP_SIGNALS[i]);
    }
    if (options->exit_with_parent) {
        prctl(PR_SET_PDEATHSIG, PARENT_SIGNAL);
        raise(PARENT_SIGNAL); // it may have gone already
    }
    if (start(&daemon, error)) {
        error->code = FF_OK;
        if (options->is_private) {
            announce(&daemon);
        }
    } else {
        close_all(&daemon);
    }
    uv_run(&daemon.loop, UV_RUN_DEFAULT);
    ff_store_close(&daemon.store);
    if (uv_loop_close(&daemon.loop) < 0) {
        return ff_fail(error, FF_ERR_INTERNAL, "the loop still had handles at the end");
    }
    return error->code == FF_OK;
}
