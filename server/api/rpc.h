// One JSON-RPC call, and the methods that there are.
#pragma once

#include "server/api/message.h"

typedef struct ff_rpc ff_rpc;
typedef struct ff_stream ff_stream;

// Each step may be NULL, and fails by filling the call's error.
typedef struct ff_method {
    const char *name;
    const ff_type *params;        // read into `arguments`; NULL leaves that to the steps
    bool (*prepare)(ff_rpc *rpc); // on the loop
    // Changes nothing but the call and the store. It is tried on the loop first, and run again on a
    // thread if it fails there through ff_scope_may_block.
    bool (*work)(ff_rpc *rpc);
    bool (*commit)(ff_rpc *rpc); // on the loop; if it sets `job`, it calls ff_rpc_finish later
    bool renders;                // waits while the socket has its fill of running renders
} ff_method;

struct ff_rpc {
    ff_session *session;
    ff_message *message; // NULL for a call of our own
    const ff_method *method;
    const char *id; // as JSON; NULL for a notification
    const cJSON *params;
    const void *arguments;
    ff_arena arena;
    ff_scope scope;
    ff_lane lane; // for `work`
    bool heavy;   // `work` is not to be tried on the loop
    bool worked;
    ff_error error;
    ff_buffer answer; // the steps append the result, unless it is {}
    size_t result_start;

    // The methods'. What is left in them is released with the call.
    ff_plan plan;
    ff_scene_version version;
    ff_stream *stream;
    ff_error problem; // why the stream cannot be drawn
    ff_job *job;
    LIST_ENTRY(ff_rpc) link;
};

// The method that a call names, or NULL.
const ff_method *ff_method_of(const cJSON *call);

// NULL if there is no memory. `message` may be NULL.
ff_rpc *ff_rpc_create(ff_session *session, ff_message *message);
// Reads the envelope and the parameters. If they are wrong, answers and destroys the call.
bool ff_rpc_read(ff_rpc *rpc, const cJSON *call);
// Answers with the result or with the call's error, and destroys the call.
void ff_rpc_finish(ff_rpc *rpc, bool succeeded);
// Cancels its job, and sends nothing.
void ff_rpc_destroy(ff_rpc *rpc);

// Releases a session's ephemeral scenes.
void ff_session_drop_scenes(ff_session *session);

extern const ff_method ff_auth_method, ff_scene_put_method, ff_scene_patch_method,
    ff_scene_get_method, ff_scene_delete_method, ff_render_method, ff_batch_method,
    ff_stream_start_method, ff_stream_update_method, ff_stream_ack_method, ff_stream_pick_method,
    ff_stream_key_method, ff_stream_stop_method;
