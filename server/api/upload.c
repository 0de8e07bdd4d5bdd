// POST /v1/assets: the body goes to disk as it arrives, then to the importer.
#include <string.h>
#include <strings.h>

#include "server/api/call.h"
#include "server/store/assets.h"

enum { WAITING_BYTES = 1 << 20 }; // at which the client is held back until the disk catches up

static const ff_field query_fields[] = {
    {"name", FF_AT(ff_upload_desc, name), &ff_text_type,
     "The file's name: a hint, since the content decides the format"},
    {"entry", FF_AT(ff_upload_desc, entry), &ff_text_type,
     "The model to take from a zip that holds several"},
};
const ff_type ff_upload_query = {FF_STRUCT(ff_upload_desc, query_fields), .name = "UploadQuery"};

typedef struct {
    ff_call *call;
    ff_buffer waiting;
    bool busy, ended; // a task is running; the body has ended, well or not
    ff_error cause;   // of a body that failed
    atomic_bool abandoned;

    // The running task's.
    ff_task task;
    ff_upload *upload;
    ff_buffer writing;
    ff_upload_result result;
    bool failed;
} upload_state;

static void advance(upload_state *state);

static bool write_buffer(upload_state *state, ff_buffer *buffer) {
    ff_call *call = state->call;
    ff_upload_desc desc = *(const ff_upload_desc *)call->query;
    desc.abandoned = &state->abandoned;
    bool written = (state->upload ||
                    ff_upload_create(call->api->store, &desc, &state->upload, &call->error)) &&
                   (!buffer->failed || ff_fail_memory(&call->error)) &&
                   ff_upload_write(state->upload, ff_buffer_bytes(buffer), &call->error);
    ff_buffer_free(buffer);
    return written;
}

static void write_piece(void *context) {
    upload_state *state = context;
    state->failed = !write_buffer(state, &state->writing);
}

static void after_piece(void *context) {
    upload_state *state = context;
    state->busy = false;
    advance(state);
}

static bool import(ff_call *call) {
    upload_state *state = call->state;
    bool imported = write_buffer(state, &state->waiting) &&
                    ff_upload_finish(state->upload, &state->result, &call->reply, &call->error);
    ff_upload_destroy(&state->upload);
    return imported;
}

static bool discard(ff_call *call) {
    upload_state *state = call->state;
    ff_upload_destroy(&state->upload);
    if (!state->failed) {
        call->error = state->cause;
    }
    return false;
}

static void reply(ff_call *call) {
    const upload_state *state = call->state;
    call->status = state->result.created ? 201 : 200;
    ff_exchange_header(call->exchange, "Location", "/v1/assets/%s", state->result.id.text);
    ff_call_reply(call);
}

// Unlike other writes, an import may take minutes, and nothing can refer to its result yet.
static void on_cancel(ff_exchange *exchange) {
    upload_state *state = ((ff_call *)exchange->user)->state;
    state->abandoned = true;
}

static void advance(upload_state *state) {
    ff_call *call = state->call;
    if (state->busy) {
        return;
    }
    state->busy = true;
    if (state->failed || state->cause.code != FF_OK) {
        ff_exchange_pause(call->exchange, true);
        state->ended = true;
        ff_call_run(call, FF_LANE_DISK, discard, NULL);
    } else if (state->ended) {
        ff_call_run(call, FF_LANE_IMPORT, import, reply);
        call->exchange->on_cancel = on_cancel;
    } else if (state->waiting.size > 0 || state->waiting.failed) {
        if (state->waiting.size >= WAITING_BYTES) {
            ff_exchange_pause(call->exchange, false);
        }
        state->writing = state->waiting;
        state->waiting = (ff_buffer){0};
        state->task = (ff_task){write_piece, after_piece, state};
        ff_pool_run(call->api->pool, FF_LANE_DISK, &state->task);
    } else {
        state->busy = false;
    }
}

static void on_chunk(ff_exchange *exchange, ff_bytes chunk) {
    upload_state *state = ((ff_call *)exchange->user)->state;
    ff_buffer_append(&state->waiting, chunk.data, chunk.size);
    if (state->waiting.size >= WAITING_BYTES) {
        ff_exchange_pause(exchange, true);
    }
    advance(state);
}

static void on_end(ff_exchange *exchange, const ff_error *error) {
    upload_state *state = ((ff_call *)exchange->user)->state;
    if (!state->ended) {
        state->ended = true;
        exchange->on_cancel = on_cancel;
        state->cause = error ? *error : (ff_error){0};
        advance(state);
    }
}

static void clean_up(void *context) {
    upload_state *state = context;
    ff_buffer_free(&state->waiting);
    state->call->api->upload_count--;
}

void ff_handle_upload(ff_call *call) {
    ff_api *api = call->api;
    const char *type = ff_head_header(&call->exchange->head, "Content-Type");
    if (type && strncasecmp(type, "multipart/", strlen("multipart/")) == 0) {
        ff_call_refuse(call, FF_ERR_BAD_ASSET,
                       "send the file itself as the body, not a form: curl --data-binary @FILE");
        return;
    }
    if (api->upload_count >= api->desc.api_limits.uploads) {
        ff_call_refuse(call, FF_ERR_BUSY, "too many uploads at once (--max-uploads)");
        return;
    }
    upload_state *state = FF_NEW(&call->arena, upload_state, 1);
    if (!state) {
        ff_call_refuse(call, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    api->upload_count++;
    state->call = call;
    call->state = state;
    call->cleanup = (ff_release){clean_up, state};
    ff_exchange_read(
        call->exchange,
        (ff_body_reader){on_chunk, on_end, api->desc.limits.asset_bytes, "--max-asset-bytes"});
}
