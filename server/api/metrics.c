// Prometheus's text format. Labels come from our own tables, never from a client.
#include "server/api/metrics.h"

#include <inttypes.h>
#include <stdlib.h>

#include "server/api/call.h"
#include "server/system/log.h"

enum { STATUS_SLOTS = 24 };

static const double BUCKET_SECONDS[] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60};

// One for each route, and a last one for the rest.
struct ff_traffic {
    struct {
        int status;
        uint64_t count;
    } statuses[STATUS_SLOTS];
    uint64_t buckets[FF_COUNT(BUCKET_SECONDS)];
    uint64_t count;
    double seconds;
};

ff_traffic *ff_traffic_create(void) {
    return calloc(ff_route_count + 1, sizeof(ff_traffic));
}

void ff_traffic_count(ff_traffic *traffic, const ff_route *route, int status, double seconds) {
    traffic += route ? (size_t)(route - ff_routes) : ff_route_count;
    for (size_t i = 0; i < STATUS_SLOTS; i++) {
        if (traffic->statuses[i].count == 0 || traffic->statuses[i].status == status) {
            traffic->statuses[i].status = status;
            traffic->statuses[i].count++;
            break;
        }
    }
    for (size_t i = 0; i < FF_COUNT(BUCKET_SECONDS); i++) {
        traffic->buckets[i] += seconds <= BUCKET_SECONDS[i];
    }
    traffic->count++;
    traffic->seconds += seconds;
}

static void declare(ff_buffer *out, const char *name, const char *type, const char *help) {
    ff_buffer_printf(out, "# HELP farframe_%s %s\n# TYPE farframe_%s %s\n", name, help, name, type);
}

static void gauge(ff_buffer *out, const char *name, uint64_t value, const char *help) {
    declare(out, name, "gauge", help);
    ff_buffer_printf(out, "farframe_%s %" PRIu64 "\n", name, value);
}

static void counter(ff_buffer *out, const char *name, uint64_t value, const char *help) {
    declare(out, name, "counter", help);
    ff_buffer_printf(out, "farframe_%s %" PRIu64 "\n", name, value);
}

static const char *route_label(size_t index) {
    return index < ff_route_count ? ff_routes[index].operation : "none";
}

static void write_traffic(ff_buffer *out, const ff_traffic *traffic) {
    declare(out, "http_requests_total", "counter", "finished HTTP requests");
    for (size_t route = 0; route <= ff_route_count; route++) {
        for (size_t i = 0; i < STATUS_SLOTS && traffic[route].statuses[i].count > 0; i++) {
            ff_buffer_printf(
                out, "farframe_http_requests_total{route=\"%s\",status=\"%d\"} %" PRIu64 "\n",
                route_label(route), traffic[route].statuses[i].status,
                traffic[route].statuses[i].count);
        }
    }
    declare(out, "http_request_seconds", "histogram", "from a request's head to its reply's end");
    for (size_t route = 0; route <= ff_route_count; route++, traffic++) {
        const char *label = route_label(route);
        if (traffic->count == 0) {
            continue;
        }
        for (size_t i = 0; i < FF_COUNT(BUCKET_SECONDS); i++) {
            ff_buffer_printf(
                out, "farframe_http_request_seconds_bucket{route=\"%s\",le=\"%g\"} %" PRIu64 "\n",
                label, BUCKET_SECONDS[i], traffic->buckets[i]);
        }
        ff_buffer_printf(out,
                         "farframe_http_request_seconds_bucket{route=\"%s\",le=\"+Inf\"} %" PRIu64
                         "\n"
                         "farframe_http_request_seconds_sum{route=\"%s\"} %.6f\n"
                         "farframe_http_request_seconds_count{route=\"%s\"} %" PRIu64 "\n",
                         label, traffic->count, label, traffic->seconds, label, traffic->count);
    }
}

static void write_front(ff_buffer *out, const ff_api *api) {
    static const char *const lanes[FF_LANE_COUNT] = {"quick", "bulk", "disk", "import"};
    ff_server_stats stats = ff_server_get_stats(api->server);
    size_t memory = 0;
    uv_resident_set_memory(&memory);
    declare(out, "build_info", "gauge", "the daemon's version");
    ff_buffer_append_text(out, "farframe_build_info{version=\"" FF_VERSION "\"} 1\n");
    gauge(out, "ready", !api->retired && ff_queue_is_ready(api->queue), "1 if /readyz answers 200");
    gauge(out, "daemon_memory_bytes", memory, "the daemon's resident set");
    gauge(out, "connections", stats.connections, "open connections");
    gauge(out, "websockets", api->session_count, "open WebSockets");
    gauge(out, "streams", api->stream_count, "live streams");
    gauge(out, "uploads", api->upload_count, "uploads that are arriving or being imported");
    gauge(out, "buffered_bytes", stats.buffered_bytes, "request bodies and messages in memory");
    gauge(out, "unsent_bytes", ff_unsent_bytes(api), "other replies than frames, not yet read");
    gauge(out, "ephemeral_bytes", ff_ledger_bytes(&api->ledger),
          "ephemeral scenes and streams in memory");
    counter(out, "received_bytes_total", stats.received_bytes, "bytes read from clients");
    counter(out, "sent_bytes_total", stats.sent_bytes, "bytes written to clients");
    counter(out, "log_lines_dropped_total", ff_log_dropped_lines(), "log lines that found no room");
    declare(out, "tasks", "gauge", "work that is waiting for or running on the daemon's threads");
    for (ff_lane lane = 0; lane < FF_LANE_COUNT; lane++) {
        ff_buffer_printf(out, "farframe_tasks{lane=\"%s\"} %zu\n", lanes[lane],
                         ff_pool_backlog(api->pool, lane));
    }
}

static void write_stage(ff_buffer *out, const char *name, ff_stage_total total) {
    ff_buffer_printf(out,
                     "farframe_stage_seconds_sum{stage=\"%s\"} %.6f\n"
                     "farframe_stage_seconds_count{stage=\"%s\"} %" PRIu64 "\n",
                     name, total.seconds, name, total.count);
}

static void write_queue(ff_buffer *out, const ff_queue *queue) {
    ff_queue_status status = ff_queue_describe(queue);
    gauge(out, "queued_requests", status.queued_requests, "render requests waiting or running");
    gauge(out, "queued_views", status.queued_views, "views waiting or running");
    gauge(out, "queued_bytes", status.queued_bytes, "memory of requests waiting or running");
    gauge(out, "frame_bytes", status.bytes_in_flight, "frames that clients have not yet read");
    gauge(out, "view_memory_bytes", status.view_memory, "what the views in flight may take");
    gauge(out, "shared_bytes", status.shared_bytes, "memory shared with workers for frames");
    gauge(out, "video_encoders", status.video_encoders, "videos of streams and requests");
    counter(out, "views_total", status.views_delivered, "views delivered");
    counter(out, "views_retried_total", status.views_retried, "views retried after a lost worker");
    counter(out, "renders_failed_total", status.requests_failed, "render requests that failed");
    counter(out, "renders_refused_total", status.requests_refused, "refused by a full queue");
    counter(out, "renders_cancelled_total", status.requests_cancelled, "given up by their clients");
    counter(out, "worker_restarts_total", status.worker_restarts, "workers that were replaced");
    counter(out, "deadline_kills_total", status.deadline_kills, "workers killed at a deadline");
    counter(out, "packs_built_total", status.packs_built, "packs that a render had to build");
    declare(out, "stage_seconds", "summary", "time in each stage of a view");
#define WRITE_STAGE(name, meaning) write_stage(out, #name, status.stages.name);
    FF_STAGES(WRITE_STAGE)
#undef WRITE_STAGE
}

static void write_workers(ff_buffer *out, const ff_queue *queue) {
    static const struct {
        const char *name, *help;
        size_t offset;
    } columns[] = {
        {"worker_memory_bytes", "a worker's resident set",
         offsetof(ff_worker_status, memory_bytes)},
        {"worker_asset_bytes", "meshes and textures on a worker's device",
         offsetof(ff_worker_status, resident_bytes)},
        {"worker_gl_objects", "a worker's live GL objects", offsetof(ff_worker_status, gl_objects)},
    };
    ff_worker_status workers[FF_MAX_WORKERS];
    size_t count = ff_queue_list_workers(queue, workers);
    size_t ready = 0;
    size_t software = 0;
    for (size_t i = 0; i < count; i++) {
        ready += workers[i].ready;
        software += workers[i].ready && workers[i].software;
    }
    gauge(out, "workers", ready, "workers that can render");
    gauge(out, "software_workers", software, "those of them that have no GPU");
    for (size_t column = 0; column < FF_COUNT(columns); column++) {
        declare(out, columns[column].name, "gauge", columns[column].help);
        for (size_t i = 0; i < count; i++) {
            const void *value = (const char *)&workers[i] + columns[column].offset;
            ff_buffer_printf(out, "farframe_%s{worker=\"%zu\"} %" PRIu64 "\n", columns[column].name,
                             i, *(const uint64_t *)value);
        }
    }
}

void ff_handle_metrics(ff_call *call) {
    ff_buffer *out = &call->reply;
    write_front(out, call->api);
    write_traffic(out, call->api->traffic);
    write_queue(out, call->api->queue);
    write_workers(out, call->api->queue);
    ff_store_counters store = ff_store_count(call->api->store);
#define WRITE_COUNTER(name, meaning) counter(out, #name "_total", store.name, meaning);
    FF_STORE_COUNTERS(WRITE_COUNTER)
#undef WRITE_COUNTER
    call->type = "text/plain; version=0.0.4; charset=utf-8";
    ff_call_reply(call);
}
