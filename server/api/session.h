// One WebSocket's JSON-RPC session. Its calls apply one at a time, in order. Loop thread only.
#pragma once

#include "server/api/call.h"
#include "server/net/websocket.h"

struct ff_method;

typedef struct ff_session {
    ff_api *api;
    ff_websocket *socket; // NULL once it has closed
    ff_account *account;
    ff_role role;
    char id[FF_REQUEST_ID_SIZE]; // of the handshake
    ff_map scenes;               // ephemeral ff_scene_version by name
    LIST_HEAD(, ff_stream) streams;
    uint32_t stream_count, last_stream;
    LIST_HEAD(, ff_rpc) renders; // calls that wait for their jobs
    size_t render_count;
    struct ff_rpc *working; // on a thread

    // Private.
    struct ff_message *message; // being applied
    bool busy;                  // a thread works for the session
    ff_task task;
    uint64_t opened_ns, call_count;
    LIST_ENTRY(ff_session) link;
} ff_session;

// Starts a call that no message asked for, unless a thread works for the session.
void ff_session_run(ff_session *session, const struct ff_method *method, struct ff_stream *stream);
// Something has ended or changed: goes on with the calls, and lets the streams draw.
void ff_session_resume(ff_session *session);
// Closes each socket once its running renders have been delivered.
void ff_sessions_drain(ff_api *api);
