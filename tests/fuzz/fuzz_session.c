// A JSON-RPC session, with stand-ins for the socket, the threads, the queue and the store. Each
// line is a message, but for those that start with a sign: "+" ends the oldest job well, "-" ends
// it badly, and "!" lets the threads catch up. Every answer must be JSON, and nothing may be left.
#include <stdlib.h>

#include "server/api/watcher.h"
#include "server/store/assets.h"
#include "server/system/log.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_JOBS = 3 };

struct ff_job {
    ff_job_desc desc;
    TAILQ_ENTRY(ff_job) link;
};

static ff_websocket_desc client;
static bool waiting, closed;
static ff_task *tasks;
static TAILQ_HEAD(, ff_job) jobs = TAILQ_HEAD_INITIALIZER(jobs);
static size_t job_count;

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

ff_websocket *ff_websocket_accept(ff_exchange *exchange, const ff_websocket_desc *desc,
                                  ff_error *error) {
    client = *desc;
    waiting = closed = false;
    return (ff_websocket *)&client;
}

void ff_websocket_trust(ff_websocket *socket) {
}

void ff_websocket_wake(ff_websocket *socket) {
    require(socket);
}

void ff_websocket_next(ff_websocket *socket) {
    require(socket && waiting);
    waiting = false;
}

void ff_websocket_send_text(ff_websocket *socket, ff_buffer *text) {
    cJSON *json = ff_json_parse(ff_buffer_bytes(text), NULL, &(ff_error){0});
    require(socket && json);
    cJSON_Delete(json);
    ff_buffer_free(text);
}

void ff_websocket_send_binary(ff_websocket *socket, const uv_buf_t *pieces, size_t count,
                              ff_release release) {
    require(socket);
    release.call(release.context);
}

void ff_websocket_close(ff_websocket *socket, int code, const char *reason) {
    closed = true;
}

void ff_pool_run(ff_pool *pool, ff_lane lane, ff_task *task) {
    task->next = tasks;
    tasks = task;
}

static void run_tasks(void) {
    while (tasks) {
        ff_task *task = tasks;
        tasks = task->next;
        task->work(task->context);
        task->done(task->context);
    }
}

void ff_dispose_scene(uv_loop_t *loop, ff_scene **scene) {
    ff_scene_release(scene);
}

void ff_dispose_request(uv_loop_t *loop, ff_request **request) {
    ff_request_release(request);
}

ff_account *ff_account_create(ff_queue *queue) {
    return (ff_account *)&jobs;
}

void ff_account_release(ff_account **account) {
}

void ff_piece_release(ff_piece *piece) {
}

bool ff_queue_submit(ff_queue *queue, const ff_job_desc *desc, ff_job **job, ff_error *error) {
    *job = job_count < MOST_JOBS ? malloc(sizeof **job) : NULL;
    if (!*job) {
        ff_request_release(&(ff_request *){desc->request});
        return ff_fail(error, FF_ERR_BUSY, "full");
    }
    (*job)->desc = *desc;
    TAILQ_INSERT_TAIL(&jobs, *job, link);
    job_count++;
    return true;
}

bool ff_videos_admit(const ff_queue *queue, const ff_request *request, const ff_videos *held,
                     ff_error *error) {
    return request->videos.count <= 1 || ff_fail(error, FF_ERR_BUSY, "no encoder");
}

bool ff_videos_reserve(ff_queue *queue, const ff_request *request, ff_videos **videos,
                       ff_error *error) {
    return ff_videos_admit(queue, request, *videos, error);
}

void ff_job_cancel(ff_job **job) {
    if (*job) {
        TAILQ_REMOVE(&jobs, *job, link);
        job_count--;
        ff_request_release(&(*job)->desc.request);
        free(*job);
        *job = NULL;
    }
}

static void end_job(bool well) {
    ff_job *job = TAILQ_FIRST(&jobs);
    if (!job) {
        return;
    }
    ff_job_desc desc = job->desc;
    ff_report report = {.picks = {&(ff_pick_report){0}, 1}};
    for (uint32_t view = 0; well && view < desc.request->view_count; view++) {
        desc.on_piece(desc.context, &(ff_piece){.view = view, .report = &report});
    }
    ff_job_cancel(&job);
    desc.on_end(desc.context, well ? NULL : &(ff_error){FF_ERR_DEADLINE}, 0);
}

ff_scene *ff_store_peek_scene(ff_store *store, const char *name, ff_revision *revision) {
    return NULL;
}

ff_scene *ff_store_get_scene(ff_store *store, const char *name, ff_revision *revision,
                             ff_error *error) {
    ff_error_set(error, FF_ERR_NOT_FOUND, "no scene");
    return NULL;
}

bool ff_store_find_asset(void *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error) {
    return true;
}

void ff_watcher_wake(ff_api *api) {
}

static void play(ff_bytes line) {
    int sign = line.size > 0 ? *line.data : 0;
    if (sign == '+' || sign == '-') {
        end_job(sign == '+');
        return;
    }
    if (sign == '!' || waiting) {
        run_tasks();
    }
    if (sign != '!' && !waiting && !closed) {
        ff_buffer text = {0};
        ff_buffer_append(&text, line.data, line.size);
        waiting = true;
        client.on_message(client.context, text, text.size > 0 && text.data[0] == 'F');
    }
    client.on_lull(client.context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_api api = {.desc = {.access.read_token = "secret",
                           .limits = FF_DEFAULT_LIMITS,
                           .api_limits = {.ephemeral_bytes = 1 << 16,
                                          .batch_calls = 8,
                                          .socket_renders = 2,
                                          .socket_streams = 2,
                                          .socket_scenes = 2}}};
    ff_log_set_level(FF_LOG_QUIET);
    ff_handle_stream(&(ff_call){.api = &api, .role = FF_ROLE_READ});
    for (const uint8_t *at = data, *end = data + size; at < end && !closed;) {
        const uint8_t *newline = memchr(at, '\n', (size_t)(end - at));
        play((ff_bytes){at, (size_t)((newline ? newline : end) - at)});
        at = newline ? newline + 1 : end;
    }
    client.on_close(client.context);
    run_tasks();
    require(api.session_count == 0 && api.stream_count == 0 && job_count == 0);
    require(api.ledger.entries.count == 0 && api.ledger.bytes == 0);
    ff_ledger_free(&api.ledger);
    return 0;
}
