#include "server/api/rpc.h"

#include <stdlib.h>

#include "protocol/fields/complain.h"
#include "server/system/log.h"

static const ff_method *const METHODS[] = {
    &ff_stream_update_method, &ff_stream_ack_method,   &ff_scene_patch_method, &ff_render_method,
    &ff_stream_pick_method,   &ff_stream_start_method, &ff_stream_stop_method, &ff_scene_put_method,
    &ff_scene_get_method,     &ff_scene_delete_method, &ff_auth_method,        &ff_batch_method,
    &ff_stream_key_method};

static const cJSON NO_PARAMS = {.type = cJSON_Object};

const ff_method *ff_method_of(const cJSON *call) {
    const char *name = cJSON_GetStringValue(ff_json_member(call, "method"));
    for (size_t i = 0; name && i < FF_COUNT(METHODS); i++) {
        if (strcmp(METHODS[i]->name, name) == 0) {
            return METHODS[i];
        }
    }
    return NULL;
}

ff_rpc *ff_rpc_create(ff_session *session, ff_message *message) {
    ff_rpc *rpc = calloc(1, sizeof *rpc);
    if (!rpc) {
        return NULL;
    }
    rpc->session = session;
    rpc->scope = (ff_scope){session->api, &session->scenes};
    if (message) {
        rpc->message = message;
        rpc->heavy = message->size > FF_TINY_JSON_BYTES;
        rpc->lane = ff_lane_for(message->size);
        message->references++;
    }
    return rpc;
}

void ff_rpc_destroy(ff_rpc *rpc) {
    uv_loop_t *loop = rpc->session->api->loop;
    if (rpc->link.le_prev) {
        LIST_REMOVE(rpc, link);
        rpc->session->render_count--;
    }
    ff_job_cancel(&rpc->job);
    ff_dispose_request(loop, &rpc->plan.request);
    ff_dispose_scene(loop, &rpc->version.scene);
    ff_message_release(&rpc->message);
    ff_buffer_free(&rpc->answer);
    ff_arena_free(&rpc->arena);
    free(rpc);
}

// JSON-RPC allows no answer to a notification, but its sender should hear that it was refused.
static void notify_of_error(const ff_rpc *rpc) {
    ff_buffer text = {0};
    ff_json_writer json = {&text};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "jsonrpc", "2.0");
    ff_json_string(&json, "method", "error");
    ff_json_begin_object(&json, "params");
    ff_json_string(&json, "method", rpc->method ? rpc->method->name : NULL);
    ff_json_problem(&json, "problem", &rpc->error);
    ff_json_end_object(&json);
    ff_json_end_object(&json);
    ff_websocket_send_text(rpc->session->socket, &text);
}

static void refuse(ff_rpc *rpc, ff_rpc_code code) {
    ff_session *session = rpc->session;
    int status = ff_code_status(rpc->error.code);
    ff_log(status >= 500 ? FF_LOG_WARNING : FF_LOG_INFO, "call failed", FF_LOG_REQUEST(session->id),
           FF_LOG_TEXT("method", rpc->method ? rpc->method->name : NULL),
           FF_LOG_NUMBER("status", status), FF_LOG_FAILURE(&rpc->error));
    if (rpc->id) {
        ff_buffer answer = ff_rpc_error_answer(rpc->id, code, &rpc->error);
        ff_message_answer(rpc->message, &answer);
    } else {
        notify_of_error(rpc);
    }
    bool was_auth = rpc->method == &ff_auth_method;
    if (was_auth) {
        rpc->message->next = NULL; // the rest of its batch is dropped
    }
    ff_rpc_destroy(rpc);
    if (was_auth) {
        ff_websocket_close(session->socket, FF_CLOSE_POLICY, "the token is wrong");
    }
}

void ff_rpc_finish(ff_rpc *rpc, bool succeeded) {
    if (!succeeded) {
        bool of_params = ff_code_status(rpc->error.code) == 422;
        refuse(rpc, of_params ? FF_RPC_INVALID_PARAMS : FF_RPC_SERVER_ERROR);
        return;
    }
    if (rpc->id) {
        ff_buffer_append_text(&rpc->answer, rpc->answer.size == rpc->result_start ? "{}}" : "}");
        ff_message_answer(rpc->message, &rpc->answer);
    }
    ff_rpc_destroy(rpc);
}

static bool keep_id(ff_rpc *rpc, const cJSON *id) {
    ff_buffer_append_text(&rpc->answer, "{\"jsonrpc\":\"2.0\",\"id\":");
    size_t start = rpc->answer.size;
    ff_json_value(&(ff_json_writer){&rpc->answer}, NULL, id);
    if (!rpc->answer.failed) {
        rpc->id = ff_arena_text(&rpc->arena, (const char *)rpc->answer.data + start);
    }
    ff_buffer_append_text(&rpc->answer, ",\"result\":");
    rpc->result_start = rpc->answer.size;
    return rpc->id || ff_fail_memory(&rpc->error);
}

static bool read_envelope(ff_rpc *rpc, const cJSON *call) {
    enum { LONGEST_ID = 256 }; // each frame of a render repeats it
    const cJSON *id = cJSON_IsObject(call) ? cJSON_GetObjectItemCaseSensitive(call, "id") : NULL;
    const char *version = cJSON_GetStringValue(ff_json_member(call, "jsonrpc"));
    if (id && (!(cJSON_IsString(id) || cJSON_IsNumber(id) || cJSON_IsNull(id)) ||
               (id->valuestring && strlen(id->valuestring) > LONGEST_ID))) {
        return ff_fail(&rpc->error, FF_ERR_BAD_REQUEST,
                       "\"id\" must be a number, or a string of at most %d bytes", LONGEST_ID);
    }
    if (id && !keep_id(rpc, id)) {
        return false;
    }
    if (!version || strcmp(version, "2.0") != 0 ||
        !cJSON_IsString(ff_json_member(call, "method"))) {
        return ff_fail(&rpc->error, FF_ERR_BAD_REQUEST,
                       "a call is an object with \"jsonrpc\": \"2.0\" and a \"method\"");
    }
    return true;
}

static bool find_method(ff_rpc *rpc, const cJSON *call) {
    rpc->method = ff_method_of(call);
    if (rpc->method) {
        return true;
    }
    ff_nearest nearest = {.wanted = ff_json_member(call, "method")->valuestring};
    for (size_t i = 0; i < FF_COUNT(METHODS); i++) {
        ff_nearest_offer(&nearest, METHODS[i]->name);
    }
    return ff_fail(&rpc->error, FF_ERR_NOT_FOUND,
                   "there is no method \"%.64s\"; the nearest is \"%s\"", nearest.wanted,
                   nearest.best ? nearest.best : "render");
}

static bool admit(ff_rpc *rpc) {
    const ff_api *api = rpc->session->api;
    if (rpc->session->role == FF_ROLE_NONE && rpc->method != &ff_auth_method) {
        return ff_fail(&rpc->error, FF_ERR_UNAUTHORIZED, "call \"auth\" with the token first");
    }
    if (rpc->message->answers.size > api->desc.limits.json_bytes) {
        return ff_fail(&rpc->error, FF_ERR_TOO_LARGE,
                       "the batch's answers have too many bytes (--max-json-bytes)");
    }
    return !api->draining || !rpc->method->work || ff_fail_draining(&rpc->error);
}

static bool read_params(ff_rpc *rpc, const cJSON *params) {
    const ff_type *type = rpc->method->params;
    rpc->params = params ? params : &NO_PARAMS;
    if (!cJSON_IsObject(rpc->params)) {
        return ff_fail(&rpc->error, FF_ERR_INVALID_VALUE, "\"params\" must be an object");
    }
    if (!type) {
        return true;
    }
    void *arguments = ff_arena_array(&rpc->arena, 1, type->size);
    rpc->arguments = arguments;
    return arguments ? ff_read(&(ff_reader){&rpc->arena, &rpc->error}, type, rpc->params, arguments)
                     : ff_fail_memory(&rpc->error);
}

bool ff_rpc_read(ff_rpc *rpc, const cJSON *call) {
    if (!read_envelope(rpc, call)) {
        rpc->id = rpc->id ? rpc->id : "null";
        refuse(rpc, FF_RPC_INVALID_REQUEST);
    } else if (!find_method(rpc, call)) {
        refuse(rpc, FF_RPC_NO_METHOD);
    } else if (!admit(rpc) || !read_params(rpc, ff_json_member(call, "params"))) {
        ff_rpc_finish(rpc, false);
    } else {
        return true;
    }
    return false;
}

static const ff_field auth_fields[] = {{"token", 0, 0, &ff_text_type, .required = true}};
static const ff_type auth_params = {FF_STRUCT(const char *, auth_fields)};

static bool authenticate(ff_rpc *rpc) {
    ff_session *session = rpc->session;
    ff_role role = ff_access_role(&session->api->desc.access, *(const char *const *)rpc->arguments);
    if (role == FF_ROLE_NONE) {
        return ff_fail(&rpc->error, FF_ERR_UNAUTHORIZED, "the token is wrong");
    }
    session->role = role;
    ff_websocket_trust(session->socket);
    ff_buffer_printf(&rpc->answer, "{\"read_only\":%s}", role < FF_ROLE_WRITE ? "true" : "false");
    return true;
}

const ff_method ff_auth_method = {"auth", &auth_params, .commit = authenticate};
