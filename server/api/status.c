// The probes and /v1/info.
#include "server/api/call.h"

static void reply_with_text(ff_call *call, const char *text) {
    call->type = "text/plain";
    ff_buffer_append_text(&call->reply, text);
    ff_call_reply(call);
}

void ff_handle_health(ff_call *call) {
    reply_with_text(call, "ok\n");
}

void ff_handle_readiness(ff_call *call) {
    if (call->api->retired) {
        (void)ff_fail_draining(&call->error);
        ff_call_fail(call, &call->error);
    } else if (!ff_queue_is_ready(call->api->queue)) {
        ff_call_refuse(call, FF_ERR_BUSY, "no worker can render right now");
    } else {
        reply_with_text(call, "ready\n");
    }
}

static void write_limits(ff_json_writer *json, const ff_api_desc *desc) {
    ff_json_begin_object(json, "limits");
#define WRITE(name, fallback, meaning) ff_json_number(json, #name, (double)GROUP.name);
#define GROUP desc->limits
    FF_LIMITS(WRITE)
#undef GROUP
#define GROUP desc->queue_limits
    FF_QUEUE_LIMITS(WRITE)
#undef GROUP
#define GROUP desc->api_limits
    FF_API_LIMITS(WRITE)
#undef GROUP
#define GROUP desc->server_limits
    FF_SERVER_LIMITS(WRITE)
    FF_SERVER_TIMEOUTS(WRITE)
#undef GROUP
#undef WRITE
    ff_json_number(json, "import_timeout", (double)desc->import_timeout);
    ff_json_end_object(json);
}

static void write_workers(ff_json_writer *json, const ff_queue *queue) {
    ff_worker_status workers[FF_MAX_WORKERS];
    size_t count = ff_queue_list_workers(queue, workers);
    ff_json_begin_array(json, "workers");
    for (const ff_worker_status *worker = workers; worker < workers + count; worker++) {
        ff_json_begin_object(json, NULL);
        ff_json_integer(json, "pid", worker->pid);
        ff_json_string(json, "backend", ff_worker_backend(worker));
        ff_json_string(json, "renderer", worker->renderer);
        ff_json_bool(json, "software", worker->software);
        ff_json_bool(json, "ready", worker->ready);
        if (!worker->is_cpu) {
            ff_json_integer(json, "device", worker->device);
        }
        ff_json_integer(json, "views", (int64_t)worker->views);
        ff_json_integer(json, "memory_bytes", (int64_t)worker->memory_bytes);
        ff_json_number(json, "cpu_seconds", worker->cpu_seconds);
        ff_json_end_object(json);
    }
    ff_json_end_array(json);
}

void ff_handle_info(ff_call *call) {
    ff_json_writer json = {&call->reply};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "version", FF_VERSION);
    ff_json_bool(&json, "read_only", call->role < FF_ROLE_WRITE);
    ff_json_string(&json, "live_video",
                   ff_queue_describe(call->api->queue).has_video_hardware ? "nvenc" : "openh264");
    write_limits(&json, &call->api->desc);
    write_workers(&json, call->api->queue);
    ff_json_end_object(&json);
    ff_call_reply(call);
}
