// One HTTP request inside the API, from its head to its access-log line.
//
// A handler runs on the loop. It may hand the call to a thread with ff_call_run, which then has
// it to itself, and may read the exchange's head and body.
#pragma once

#include <stdatomic.h>

#include "protocol/json/writer.h"
#include "server/api/operations.h"
#include "server/api/routes.h"
#include "server/net/exchange.h"

enum { FF_REQUEST_ID_SIZE = 65, FF_TAG_SIZE = 65, FF_DAY_SECONDS = 86400 };

// Fills the call's reply, or its error and returns false.
typedef bool ff_call_work(ff_call *call);
typedef void ff_call_step(ff_call *call);

struct ff_call {
    ff_api *api;
    ff_exchange *exchange;
    const ff_route *route;
    char id[FF_REQUEST_ID_SIZE];
    ff_role role;
    bool is_signed;
    int64_t signed_seconds; // for which the signature still holds
    const char *arguments[FF_PATH_ARGUMENTS];
    const void *query; // the struct of the route's query
    ff_arena arena;    // lasts as long as the call
    void *state;       // the handler's
    ff_release cleanup;

    ff_error error;
    int status;       // 200 unless changed
    const char *type; // JSON unless changed
    ff_buffer reply;
    char tag[FF_TAG_SIZE]; // the ETag, without quotes, or empty
    bool immutable;        // the reply may be cached for a day; other tagged ones are revalidated

    // Rendering.
    ff_plan plan;
    ff_reply_form form;
    ff_job *job;
    ff_piece *last_piece;
    bool begun;

    // Private.
    ff_task task;
    ff_call_work *work;
    ff_call_step *then;
    bool worked;
    atomic_bool abandoned; // its work need not start or finish
    cJSON *query_tree;
};

// The server's callbacks; the context is the ff_api.
void ff_call_begin(void *context, ff_exchange *exchange, const ff_error *refusal);
void ff_call_finish(void *context, const ff_exchange *exchange);

// Runs `work` on a thread. Then, on the loop, replies with its error or calls `then`.
void ff_call_run(ff_call *call, ff_lane lane, ff_call_work *work, ff_call_step *then);
// Collects the body, up to the limit of JSON or else of assets, and calls `then`.
void ff_call_collect(ff_call *call, bool is_json, ff_call_step *then);

// These finish the call. The first sends `reply`, or 304 if the client has its tag.
void ff_call_reply(ff_call *call);
void ff_call_fail(ff_call *call, const ff_error *error);
#define ff_call_refuse(call, ...)                                                                  \
    (ff_error_set(&(call)->error, __VA_ARGS__), ff_call_fail(call, &(call)->error))

// Sets the tag to a digest of the bytes.
void ff_call_tag(ff_call *call, ff_bytes content);
// Whether If-None-Match names the call's tag.
bool ff_call_is_cached(const ff_call *call);
// For replies that do not go through ff_call_reply.
void ff_call_add_cache_headers(ff_call *call);
