#include "server/api/session.h"

#include <stdlib.h>

#include "server/api/stream.h"
#include "server/system/log.h"

static void destroy(ff_session *session) {
    ff_api *api = session->api;
    ff_log(FF_LOG_INFO, "socket closed", FF_LOG_REQUEST(session->id),
           FF_LOG_NUMBER("duration_ms", round((double)(uv_hrtime() - session->opened_ns) / 1e6)),
           FF_LOG_NUMBER("calls", session->call_count));
    if (session->working) {
        ff_rpc_destroy(session->working);
    }
    ff_message_release(&session->message);
    ff_session_drop_scenes(session);
    ff_account_release(&session->account);
    LIST_REMOVE(session, link);
    api->session_count--;
    free(session);
}

static void give_up(ff_session *session) {
    ff_websocket_close(session->socket, FF_CLOSE_TRY_LATER, "out of memory");
}

static void conclude(ff_rpc *rpc, bool worked) {
    bool succeeded = worked && (!rpc->method->commit || rpc->method->commit(rpc));
    if (rpc->job) {
        LIST_INSERT_HEAD(&rpc->session->renders, rpc, link);
        rpc->session->render_count++;
    } else {
        ff_rpc_finish(rpc, succeeded);
    }
}

static void on_thread(void *context) {
    ff_session *session = context;
    ff_rpc *rpc = session->working;
    if (rpc) {
        rpc->worked = rpc->method->work(rpc);
    } else {
        ff_message_parse(session->message);
    }
}

static void after_thread(void *context) {
    ff_session *session = context;
    session->busy = false;
    if (!session->socket) {
        destroy(session);
        return;
    }
    ff_rpc *rpc = session->working;
    session->working = NULL;
    if (rpc) {
        conclude(rpc, rpc->worked);
    }
    ff_session_resume(session);
}

// Without a call, the thread parses the message.
static void hand_over(ff_session *session, ff_rpc *rpc, ff_lane lane) {
    session->busy = true;
    session->working = rpc;
    session->task = (ff_task){on_thread, after_thread, session};
    ff_pool_run(session->api->pool, lane, &session->task);
}

static void run(ff_rpc *rpc) {
    const ff_method *method = rpc->method;
    bool prepared = !method->prepare || method->prepare(rpc);
    if (!prepared || !method->work) {
        conclude(rpc, prepared);
        return;
    }
    rpc->scope.on_loop = true;
    bool worked = !rpc->heavy && method->work(rpc);
    if (rpc->heavy || rpc->scope.needs_thread) {
        rpc->scope.on_loop = rpc->scope.needs_thread = false;
        hand_over(rpc->session, rpc, rpc->lane);
    } else {
        conclude(rpc, worked);
    }
}

void ff_session_run(ff_session *session, const ff_method *method, ff_stream *stream) {
    ff_rpc *rpc = session->busy ? NULL : ff_rpc_create(session, NULL);
    if (rpc) {
        rpc->method = method;
        rpc->stream = stream;
        run(rpc);
    }
}

static void parse(ff_session *session, ff_message *message) {
    message->parsed = true;
    if (message->size <= FF_TINY_JSON_BYTES) {
        ff_message_parse(message);
    } else {
        hand_over(session, NULL, ff_lane_for(message->size));
    }
}

// False if the call has to wait.
static bool begin_call(ff_session *session, ff_message *message) {
    const cJSON *call = message->next;
    const ff_method *method = ff_method_of(call);
    if (method && method->renders &&
        session->render_count >= session->api->desc.api_limits.socket_renders) {
        return false;
    }
    message->next = call->next;
    session->call_count++;
    ff_rpc *rpc = ff_rpc_create(session, message);
    if (!rpc) {
        give_up(session);
    } else if (ff_rpc_read(rpc, call)) {
        run(rpc);
    }
    return true;
}

static void end_message(ff_session *session, ff_message *message) {
    if (!message->json) {
        ff_message_answer(message, &message->refusal);
    }
    ff_message_forget(message);
    ff_message_release(&session->message);
    ff_websocket_next(session->socket);
}

static void apply_message(ff_session *session) {
    while (session->message && !session->busy) {
        ff_message *message = session->message;
        if (!message->parsed) {
            parse(session, message);
        } else if (!message->next) {
            end_message(session, message);
        } else if (!begin_call(session, message)) {
            return;
        }
    }
}

static void close_if_idle(ff_session *session) {
    bool idle = !session->message && !session->busy && session->render_count == 0;
    ff_stream *stream;
    LIST_FOREACH(stream, &session->streams, link) {
        idle &= !stream->job;
    }
    if (idle) {
        ff_websocket_close(session->socket, FF_CLOSE_GOING_AWAY, "the daemon is shutting down");
    }
}

// Streams draw only after a run of messages, so that calls which came together make one state.
static void on_lull(void *context) {
    ff_session *session = context;
    if (session->api->draining) {
        close_if_idle(session);
        return;
    }
    // While a thread parses the message, it is not ours to read.
    bool parsing = session->busy && !session->working;
    if (session->message && !parsing && session->message->is_batch) {
        return;
    }
    ff_stream *stream;
    LIST_FOREACH(stream, &session->streams, link) {
        ff_stream_advance(stream);
    }
}

void ff_session_resume(ff_session *session) {
    if (session->socket) {
        apply_message(session);
        on_lull(session);
    }
}

void ff_sessions_drain(ff_api *api) {
    ff_session *session;
    LIST_FOREACH(session, &api->sessions, link) {
        ff_session_resume(session);
    }
}

static void on_message(void *context, ff_buffer content, bool is_binary) {
    ff_session *session = context;
    ff_frame_parts parts = {.header = ff_buffer_bytes(&content)};
    ff_error error;
    if (is_binary && !ff_frame_split(ff_buffer_bytes(&content), &parts, &error)) {
        ff_buffer_free(&content);
        ff_websocket_close(session->socket, FF_CLOSE_UNSUPPORTED,
                           "send JSON-RPC as text, or as the header of one FFR1 frame");
        return;
    }
    session->message = ff_message_create(session, content, parts);
    if (!session->message) {
        give_up(session);
    }
    apply_message(session);
}

static void on_close(void *context) {
    ff_session *session = context;
    session->socket = NULL;
    for (size_t left = session->render_count; left > 0; left--) {
        ff_rpc_destroy(LIST_FIRST(&session->renders));
    }
    for (size_t left = session->stream_count; left > 0; left--) {
        ff_stream_destroy(LIST_FIRST(&session->streams));
    }
    if (!session->busy) {
        destroy(session);
    }
}

void ff_handle_stream(ff_call *call) {
    ff_api *api = call->api;
    ff_session *session = calloc(1, sizeof *session);
    ff_account *account = ff_account_create(api->queue);
    if (session && account) {
        *session = (ff_session){api, NULL, account, call->role, .opened_ns = uv_hrtime()};
        memcpy(session->id, call->id, sizeof session->id);
        ff_websocket_desc desc = {.on_message = on_message,
                                  .on_lull = on_lull,
                                  .on_close = on_close,
                                  .context = session,
                                  .message_limit = api->desc.limits.json_bytes,
                                  .untrusted = call->role == FF_ROLE_NONE};
        session->socket = ff_websocket_accept(call->exchange, &desc, &call->error);
    } else {
        (void)ff_fail_memory(&call->error);
    }
    if (session && session->socket) {
        LIST_INSERT_HEAD(&api->sessions, session, link);
        api->session_count++;
        return;
    }
    ff_account_release(&account);
    free(session);
    ff_call_fail(call, &call->error);
}
