// A JSON-RPC message, which is one call or a batch, and the answer that it is owed.
#pragma once

#include "protocol/frame/frame.h"
#include "server/api/session.h"

// Each code is of JSON-RPC 2.0.
typedef enum {
    FF_RPC_PARSE_ERROR = -32700,
    FF_RPC_INVALID_REQUEST = -32600,
    FF_RPC_NO_METHOD = -32601,
    FF_RPC_INVALID_PARAMS = -32602,
    FF_RPC_SERVER_ERROR = -32000
} ff_rpc_code;

typedef struct ff_message {
    ff_session *session;
    ff_buffer content;
    ff_frame_parts parts; // of the content: the JSON, and the table if the message is binary
    size_t size;
    bool parsed, is_batch;
    cJSON *json; // NULL if `refusal` is the answer
    ff_buffer refusal;
    const cJSON *next; // the first call that has not begun
    ff_buffer answers; // of a batch
    size_t references;
} ff_message;

// Takes the content. NULL if there is no memory.
ff_message *ff_message_create(ff_session *session, ff_buffer content, ff_frame_parts parts);
// Any thread.
void ff_message_parse(ff_message *message);
// Frees the JSON and the table, once every call has been applied.
void ff_message_forget(ff_message *message);
// Takes one call's answer, and sends it unless it is part of a batch.
void ff_message_answer(ff_message *message, ff_buffer *answer);
// The last release sends a batch's answers.
void ff_message_release(ff_message **message);

// An error as a whole answer. `id` is JSON text.
ff_buffer ff_rpc_error_answer(const char *id, ff_rpc_code code, const ff_error *error);
