// A connection that speaks HTTP: one exchange at a time, and pipelined ones in their order.
#include "server/net/http.h"

#include <stdlib.h>

#include "server/net/http_reader.h"

enum { PIPELINED_WRITES = 16 }; // unfinished, at which the next request waits

typedef struct {
    ff_http_reader reader;
    ff_exchange *exchange;
    bool in_body; // without an exchange, the body is being skipped
    bool begun;   // the head's deadline is running
    size_t progress_bytes;
} http_state;

static const ff_link_protocol HTTP;

static void start_exchange(ff_link *link, const ff_error *refusal) {
    http_state *state = link->state;
    if (refusal) {
        ff_head_free(&state->reader.head);
        state->reader.head = (ff_head){.method = "", .path = ""};
    }
    ff_link_expire_in(link, 0);
    state->begun = false;
    state->in_body = !refusal;
    state->exchange = ff_exchange_create(link, &state->reader.head);
    if (!state->exchange) {
        ff_link_abort(link);
        return;
    }
    const ff_head *head = &state->exchange->head;
    if (!refusal && !head->chunked && head->content_length == 0) {
        // The request is over, and what follows may be another protocol.
        ff_error unused;
        state->in_body = ff_http_read(&state->reader, &link->unread, &unused) != FF_HTTP_END;
    }
    state->exchange->body_ended = !state->in_body;
    const ff_server_desc *desc = &link->server->desc;
    desc->on_request(desc->context, state->exchange, refusal);
}

static void fail(ff_link *link, const ff_error *error) {
    http_state *state = link->state;
    if (!state->in_body) {
        start_exchange(link, error);
    } else if (state->exchange) {
        state->exchange->closes = true;
        ff_exchange_end_body(state->exchange, error);
    } else {
        ff_link_end(link);
    }
}

static void take_chunk(ff_link *link, ff_bytes chunk) {
    http_state *state = link->state;
    state->progress_bytes += chunk.size;
    if (state->progress_bytes >= FF_PACE_BYTES) {
        ff_http_pace_body(link, true);
    }
    if (state->exchange) {
        ff_exchange_take_chunk(state->exchange, chunk);
    }
}

static void end_body(ff_link *link) {
    http_state *state = link->state;
    state->in_body = false;
    ff_link_expire_in(link, state->exchange ? 0 : link->server->desc.limits.idle_timeout);
    if (state->exchange) {
        state->exchange->body_ended = true;
        ff_exchange_end_body(state->exchange, NULL);
    }
}

static bool wants_input(ff_link *link) {
    if (link->protocol != &HTTP || link->ending) {
        return false;
    }
    const http_state *state = link->state;
    if (state->exchange) {
        return state->in_body && state->exchange->reader.on_end && !state->exchange->paused;
    }
    return state->in_body || (link->unread.size > 0 && link->pending_writes < PIPELINED_WRITES &&
                              uv_stream_get_write_queue_size((uv_stream_t *)&link->socket) == 0);
}

static void advance(ff_link *link) {
    while (wants_input(link)) {
        http_state *state = link->state;
        ff_error error;
        switch (ff_http_read(&state->reader, &link->unread, &error)) {
        case FF_HTTP_NEED_MORE:
            if (!state->in_body && !state->begun) {
                state->begun = true;
                ff_link_expire_in(link, link->server->desc.limits.receive_timeout);
            }
            return;
        case FF_HTTP_HEAD:
            start_exchange(link, NULL);
            break;
        case FF_HTTP_BODY:
            take_chunk(link, state->reader.chunk);
            break;
        case FF_HTTP_END:
            end_body(link);
            break;
        case FF_HTTP_ERROR:
            fail(link, &error);
            break;
        }
    }
}

static void expire(ff_link *link) {
    const http_state *state = link->state;
    if (state->in_body || !ff_http_reader_is_idle(&state->reader)) {
        ff_error error;
        ff_error_set(&error, FF_ERR_REQUEST_TIMEOUT,
                     "the request stalled for %g seconds (--receive-timeout)",
                     link->server->desc.limits.receive_timeout);
        fail(link, &error);
    } else if (link->pending_writes > 0) {
        ff_link_expire_in(link, link->server->desc.limits.idle_timeout);
    } else {
        ff_link_end(link);
    }
}

static bool is_busy(const ff_link *link) {
    return ((const http_state *)link->state)->exchange != NULL;
}

static void detach(ff_link *link) {
    http_state *state = link->state;
    ff_exchange *exchange = state->exchange;
    ff_http_reader_free(&state->reader);
    free(state);
    if (!exchange) {
        return;
    }
    exchange->link = NULL;
    ff_error error;
    ff_error_set(&error, FF_ERR_BAD_REQUEST, "the connection closed before the body ended");
    if (!ff_exchange_end_body(exchange, &error) && exchange->on_cancel) {
        exchange->on_cancel(exchange);
    }
}

static const ff_link_protocol HTTP = {advance, expire, is_busy, detach};

bool ff_http_attach(ff_link *link) {
    http_state *state = calloc(1, sizeof *state);
    if (!state) {
        return false;
    }
    ff_http_reader_init(&state->reader, link->server->desc.limits.head_bytes);
    link->state = state;
    link->protocol = &HTTP;
    ff_link_expire_in(link, link->server->desc.limits.receive_timeout);
    return true;
}

void ff_http_pace_body(ff_link *link, bool wanted) {
    http_state *state = link->state;
    state->progress_bytes = 0;
    ff_link_expire_in(link, wanted ? link->server->desc.limits.receive_timeout : 0);
}

void ff_http_finish(ff_link *link, bool closes) {
    http_state *state = link->state;
    const ff_server_limits *limits = &link->server->desc.limits;
    state->exchange = NULL;
    if (closes) {
        ff_link_end(link);
        return;
    }
    ff_link_expire_in(link, state->in_body ? limits->receive_timeout : limits->idle_timeout);
    if (link->pending_writes == 0) {
        ff_link_wake(link);
    }
}
