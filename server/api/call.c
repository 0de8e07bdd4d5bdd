#include "server/api/call.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/dispatch.h"
#include "server/api/metrics.h"
#include "server/system/hex.h"
#include "server/system/log.h"

enum { RETRY_SECONDS = 1, TAG_BYTES = 16, LOGGED_PATH_SIZE = 160 };

// A proxy's id is kept, so that its log and ours can be joined.
static void name_call(ff_call *call) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:";
    const char *given = ff_head_header(&call->exchange->head, "X-Request-Id");
    size_t length = given ? strlen(given) : 0;
    if (length > 0 && length < sizeof call->id && strspn(given, plain) == length) {
        memcpy(call->id, given, length);
    } else {
        snprintf(call->id, sizeof call->id, "%s-%" PRIu64, call->api->id_prefix,
                 ++call->api->request_count);
    }
    ff_exchange_header(call->exchange, "X-Request-Id", "%s", call->id);
}

void ff_call_begin(void *context, ff_exchange *exchange, const ff_error *refusal) {
    ff_call *call = calloc(1, sizeof *call);
    if (!call) {
        ff_exchange_abort(exchange, ff_code_status(FF_ERR_OUT_OF_MEMORY));
        return;
    }
    exchange->user = call;
    call->api = context;
    call->api->call_count++;
    call->exchange = exchange;
    call->status = 200;
    call->type = "application/json";
    name_call(call);
    ff_exchange_header(exchange, "X-Content-Type-Options", "nosniff");
    if (refusal) {
        ff_call_fail(call, refusal);
    } else {
        ff_dispatch(call);
    }
}

// The query is left out, since it may hold a signature.
static void log_call(const ff_call *call, const ff_exchange *exchange, double seconds) {
    bool failed = call->error.code != FF_OK;
    bool routine = !failed && call->route && (call->route->flags & FF_ROUTE_PROBE);
    ff_log_level level = exchange->status == 500  ? FF_LOG_ERROR
                         : exchange->status > 500 ? FF_LOG_WARNING
                         : routine                ? FF_LOG_DEBUG
                                                  : FF_LOG_INFO;
    char path[LOGGED_PATH_SIZE];
    snprintf(path, sizeof path, "%s", exchange->head.path);
    ff_log(level, "request", FF_LOG_REQUEST(call->id), FF_LOG_TEXT("peer", exchange->peer),
           FF_LOG_TEXT("method", exchange->head.method), FF_LOG_TEXT("path", path),
           FF_LOG_NUMBER("status", exchange->status),
           FF_LOG_NUMBER("duration_ms", round(seconds * 1e6) / 1e3),
           FF_LOG_NUMBER("received_bytes", exchange->received_bytes),
           FF_LOG_NUMBER("sent_bytes", exchange->sent_bytes),
           FF_LOG_TEXT("code", failed ? ff_code_name(call->error.code) : NULL),
           FF_LOG_TEXT("detail", failed ? call->error.detail : NULL));
}

void ff_call_finish(void *context, const ff_exchange *exchange) {
    ff_api *api = context;
    ff_call *call = exchange->user;
    if (!call) {
        return;
    }
    double seconds = (double)(uv_hrtime() - exchange->started_ns) / 1e9;
    log_call(call, exchange, seconds);
    ff_traffic_count(api->traffic, call->route, exchange->status, seconds);
    if (call->cleanup.call) {
        call->cleanup.call(call->cleanup.context);
    }
    if (call->last_piece) {
        ff_piece_release(call->last_piece);
    }
    ff_dispose_request(api->loop, &call->plan.request);
    cJSON_Delete(call->query_tree);
    ff_buffer_free(&call->reply);
    ff_arena_free(&call->arena);
    free(call);
    api->call_count--;
}

static void do_work(void *context) {
    ff_call *call = context;
    call->worked = call->abandoned
                       ? ff_fail(&call->error, FF_ERR_BAD_REQUEST, "the client has left")
                       : call->work(call);
}

static void after_work(void *context) {
    ff_call *call = context;
    if (call->worked) {
        call->error.code = FF_OK;
        call->then(call);
    } else {
        ff_call_fail(call, &call->error);
    }
}

// A write that has arrived whole is applied whether or not its client waits for the reply.
static void on_cancel(ff_exchange *exchange) {
    ff_call *call = exchange->user;
    call->abandoned = call->route->role < FF_ROLE_WRITE;
}

void ff_call_run(ff_call *call, ff_lane lane, ff_call_work *work, ff_call_step *then) {
    call->exchange->on_cancel = on_cancel;
    call->work = work;
    call->then = then;
    call->task = (ff_task){do_work, after_work, call};
    ff_pool_run(call->api->pool, lane, &call->task);
}

static void on_body(ff_exchange *exchange, const ff_error *error) {
    ff_call *call = exchange->user;
    if (error) {
        ff_call_fail(call, error);
    } else {
        call->then(call);
    }
}

void ff_call_collect(ff_call *call, bool is_json, ff_call_step *then) {
    const ff_limits *limits = &call->api->desc.limits;
    call->then = then;
    ff_exchange_read(
        call->exchange,
        (ff_body_reader){.on_end = on_body,
                         .limit = is_json ? limits->json_bytes : limits->asset_bytes,
                         .limit_name = is_json ? "--max-json-bytes" : "--max-asset-bytes"});
}

void ff_call_tag(ff_call *call, ff_bytes content) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (SHA256(content.data, content.size, digest)) {
        ff_hex_encode((ff_bytes){digest, TAG_BYTES}, call->tag);
    }
}

bool ff_call_is_cached(const ff_call *call) {
    return *call->tag && strcmp(call->route->method, "GET") == 0 &&
           ff_head_has_tag(&call->exchange->head, "If-None-Match", call->tag);
}

void ff_call_add_cache_headers(ff_call *call) {
    ff_exchange *exchange = call->exchange;
    if (*call->tag) {
        ff_exchange_header(exchange, "ETag", "\"%s\"", call->tag);
    }
    if (!call->immutable) {
        ff_exchange_header(exchange, "Cache-Control", *call->tag ? "no-cache" : "no-store");
        return;
    }
    // A shared cache must not hand out what took a token, nor outlast a signature.
    bool shared = call->is_signed || !ff_access_needs_token(&call->api->desc.access);
    int64_t seconds =
        call->is_signed ? FF_MIN(call->signed_seconds, FF_DAY_SECONDS) : FF_DAY_SECONDS;
    ff_exchange_header(exchange, "Cache-Control", "%s, max-age=%" PRId64,
                       shared ? "public" : "private", seconds);
}

static void send_reply(ff_call *call) {
    if (call->status == 204 || call->status == 304) {
        ff_exchange_reply(call->exchange, call->status, NULL, NULL, 0, (ff_release){0});
        return;
    }
    uv_buf_t content = ff_borrow(call->reply.data, call->reply.size);
    call->reply = (ff_buffer){0};
    ff_exchange_reply(call->exchange, call->status, call->type, &content, 1,
                      (ff_release){free, content.base, content.len});
}

void ff_call_reply(ff_call *call) {
    if (call->reply.failed) {
        ff_call_refuse(call, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    call->status = ff_call_is_cached(call) ? 304 : call->status;
    bool refusable = call->status == 200 && call->route->role < FF_ROLE_WRITE &&
                     !(call->route->flags & FF_ROUTE_PROBE);
    if (refusable && !ff_require_room(call->api, call->reply.size, &call->error)) {
        ff_call_fail(call, &call->error);
        return;
    }
    ff_call_add_cache_headers(call);
    send_reply(call);
}

void ff_call_fail(ff_call *call, const ff_error *error) {
    call->error = *error;
    call->status = ff_code_status(error->code);
    call->type = "application/problem+json";
    ff_buffer_free(&call->reply);
    ff_json_problem(&(ff_json_writer){&call->reply}, NULL, &call->error);
    ff_buffer_append_text(&call->reply, "\n");
    ff_exchange_header(call->exchange, "Cache-Control", "no-store");
    if (call->status == 401) {
        ff_exchange_header(call->exchange, "WWW-Authenticate", "Bearer realm=\"farframe\"");
    } else if (call->status == 503) {
        ff_exchange_header(call->exchange, "Retry-After", "%d", RETRY_SECONDS);
    }
    send_reply(call);
}
