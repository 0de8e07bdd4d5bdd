#include "server/api/message.h"

#include <stdlib.h>
#include <string.h>

ff_message *ff_message_create(ff_session *session, ff_buffer content, ff_frame_parts parts) {
    ff_message *message = malloc(sizeof *message);
    if (message) {
        *message = (ff_message){session, content, parts, content.size, .references = 1};
    } else {
        ff_buffer_free(&content);
    }
    return message;
}

// The text is JSON within the limits, so a single call can be told of its fault under its own id.
static void refuse_value(ff_message *message, ff_error *error) {
    static const char params[] = "/params";
    ff_bytes text = message->parts.header;
    cJSON *call = cJSON_ParseWithLength((const char *)text.data, text.size);
    const cJSON *given = ff_json_member(call, "id");
    bool in_params = strncmp(error->pointer, params, strlen(params)) == 0;
    ff_buffer id = {0};
    if (in_params && (cJSON_IsString(given) || cJSON_IsNumber(given))) {
        ff_json_value(&(ff_json_writer){&id}, NULL, given);
    }
    if (in_params) {
        char *rest = error->pointer + strlen(params);
        memmove(error->pointer, rest, strlen(rest) + 1);
    }
    message->refusal =
        ff_rpc_error_answer(id.size ? (const char *)id.data : "null",
                            in_params ? FF_RPC_INVALID_PARAMS : FF_RPC_INVALID_REQUEST, error);
    ff_buffer_free(&id);
    cJSON_Delete(call);
}

void ff_message_parse(ff_message *message) {
    const ff_api_desc *desc = &message->session->api->desc;
    ff_error error;
    cJSON *json = ff_json_parse(message->parts.header, &desc->limits, &error);
    bool is_batch = cJSON_IsArray(json) && json->child;
    if (is_batch && (uint64_t)cJSON_GetArraySize(json) > desc->api_limits.batch_calls) {
        ff_error_set(&error, FF_ERR_OVER_LIMIT,
                     "a batch has more than %ju calls (--max-batch-calls)",
                     (uintmax_t)desc->api_limits.batch_calls);
        cJSON_Delete(json);
        json = NULL;
        is_batch = false;
    }
    if (!json && (error.code == FF_ERR_REPEATED_FIELD || error.code == FF_ERR_INVALID_VALUE)) {
        refuse_value(message, &error);
    } else if (!json) {
        message->refusal = ff_rpc_error_answer("null", FF_RPC_PARSE_ERROR, &error);
    }
    if (!message->parts.payload.data) {
        ff_buffer_free(&message->content);
    }
    message->json = json;
    message->is_batch = is_batch;
    message->next = is_batch ? json->child : json;
}

static void delete_json(void *json) {
    cJSON_Delete(json);
}

void ff_message_forget(ff_message *message) {
    if (message->json && message->size > FF_SMALL_JSON_BYTES) {
        ff_pool_detach(message->session->api->pool, FF_LANE_BULK, delete_json, message->json);
    } else {
        cJSON_Delete(message->json);
    }
    message->json = NULL;
    message->next = NULL;
    ff_buffer_free(&message->content);
    ff_buffer_free(&message->refusal);
}

static void send_text(const ff_session *session, ff_buffer *text) {
    if (session->socket) {
        ff_websocket_send_text(session->socket, text);
    }
    ff_buffer_free(text);
}

void ff_message_answer(ff_message *message, ff_buffer *answer) {
    if (!message->is_batch) {
        send_text(message->session, answer);
        return;
    }
    size_t earlier = message->answers.size;
    ff_buffer_append_text(&message->answers, earlier ? "," : "[");
    ff_buffer_append(&message->answers, answer->data, answer->size);
    message->session->api->batched_bytes += message->answers.size - earlier;
    message->answers.failed |= answer->failed;
    ff_buffer_free(answer);
}

void ff_message_release(ff_message **message) {
    ff_message *released = *message;
    *message = NULL;
    if (!released || --released->references > 0) {
        return;
    }
    released->session->api->batched_bytes -= released->answers.size;
    if (released->answers.size > 0 || released->answers.failed) {
        ff_buffer_append_text(&released->answers, "]");
        send_text(released->session, &released->answers);
    }
    ff_message_forget(released);
    free(released);
}

ff_buffer ff_rpc_error_answer(const char *id, ff_rpc_code code, const ff_error *error) {
    ff_buffer answer = {0};
    ff_json_writer json = {&answer};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "jsonrpc", "2.0");
    ff_json_raw(&json, "id", id);
    ff_json_begin_object(&json, "error");
    ff_json_integer(&json, "code", code);
    ff_json_string(&json, "message", error->detail);
    ff_json_problem(&json, "data", error);
    ff_json_end_object(&json);
    ff_json_end_object(&json);
    return answer;
}
