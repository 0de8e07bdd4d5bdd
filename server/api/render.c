#include "server/api/render.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/frame/frame.h"
#include "server/api/pieces.h"
#include "server/api/warnings.h"
#include "server/reply/error_frame.h"
#include "server/system/io.h"

void ff_call_name_file(ff_call *call, const char *extension) {
    ff_exchange_header(call->exchange, "Content-Disposition", "inline; filename=\"render.%s\"",
                       extension);
}

static void describe_reply(ff_call *call, const ff_piece *piece) {
    ff_call_add_cache_headers(call);
    if (call->form != FF_REPLY_FILES) {
        return;
    }
    ff_call_name_file(call, piece->extension);
    if (piece->last) {
        ff_add_view_warning_headers(call->exchange, piece);
    }
}

static void begin_reply(ff_call *call, const ff_piece *piece) {
    call->begun = true;
    describe_reply(call, piece);
    ff_exchange_begin(call->exchange, 200, piece->content_type);
}

static void on_piece(void *context, ff_piece *piece) {
    ff_call *call = context;
    if (piece->last && !call->begun) {
        call->last_piece = piece;
        return;
    }
    if (!call->begun) {
        begin_reply(call, piece);
    }
    ff_send_piece(call->exchange, piece);
}

static void fail_midway(ff_call *call, const ff_error *error, uint32_t view) {
    ff_buffer frame = {0};
    call->error = *error;
    if (call->form == FF_REPLY_FRAMES && ff_write_error_frame(&frame, view, NULL, error)) {
        uv_buf_t content = ff_borrow(frame.data, frame.size);
        ff_exchange_send(call->exchange, &content, 1, (ff_release){free, frame.data});
        ff_exchange_end(call->exchange);
    } else {
        ff_buffer_free(&frame);
        ff_exchange_abort(call->exchange, ff_code_status(error->code));
    }
}

static void on_end(void *context, const ff_error *error, uint32_t view) {
    ff_call *call = context;
    call->job = NULL;
    call->exchange->on_cancel = NULL;
    if (error && call->begun) {
        fail_midway(call, error, view);
    } else if (error) {
        ff_call_fail(call, error);
    } else if (call->begun) {
        ff_exchange_end(call->exchange);
    } else {
        call->then(call);
    }
}

static void on_cancel(ff_exchange *exchange) {
    ff_job_cancel(&((ff_call *)exchange->user)->job);
    ff_exchange_abort(exchange, FF_STATUS_CLIENT_LEFT);
}

// The header is "OFFSET,SIZE". A tunnel passes it on without the descriptor, which is no fault.
// Close the descriptor even on failure.
static bool read_lent_memory(ff_call *call, ff_lent_memory *memory) {
    static const char digits[] = "0123456789";
    const char *range = ff_head_header(&call->exchange->head, "Farframe-Memory");
    *memory = (ff_lent_memory){ff_exchange_take_descriptor(call->exchange)};
    if (!range || memory->descriptor < 0 || call->form != FF_REPLY_FRAMES) {
        return true;
    }
    const char *comma = range + strspn(range, digits);
    if (*comma != ',' || comma[1 + strspn(comma + 1, digits)]) {
        return ff_fail(&call->error, FF_ERR_BAD_REQUEST, "Farframe-Memory must be OFFSET,SIZE");
    }
    memory->offset = strtoull(range, NULL, 10);
    memory->size = strtoull(comma + 1, NULL, 10);
    return ff_lent_memory_check(memory, &call->error);
}

void ff_call_render_piece(ff_call *call, ff_call_step *then) {
    if (ff_exchange_is_cancelled(call->exchange)) {
        on_cancel(call->exchange);
        return;
    }
    ff_exchange_drop_body(call->exchange);
    // A connection's next request waits until this reply has left, so the account is its own.
    ff_job_desc job = {.account = ff_account_create(call->api->queue),
                       .form = call->form,
                       .on_piece = on_piece,
                       .on_end = on_end,
                       .context = call};
    bool submitted = read_lent_memory(call, &job.memory) &&
                     (job.account || ff_fail_memory(&call->error)) &&
                     ff_plan_submit(call->api, &call->plan, job, &call->job, &call->error);
    ff_close(&job.memory.descriptor);
    ff_account_release(&job.account);
    if (submitted) {
        call->then = then;
        call->exchange->on_cancel = on_cancel;
    } else {
        ff_call_fail(call, &call->error);
    }
}

void ff_call_send_piece(ff_call *call) {
    ff_piece *piece = call->last_piece;
    call->last_piece = NULL;
    if (ff_piece_goes_in_parts(piece)) {
        begin_reply(call, piece);
        ff_send_piece(call->exchange, piece);
        ff_exchange_end(call->exchange);
        return;
    }
    describe_reply(call, piece);
    ff_exchange_reply(call->exchange, 200, piece->content_type, piece->buffers, piece->buffer_count,
                      ff_release_of(piece));
}

void ff_call_render(ff_call *call) {
    ff_call_render_piece(call, ff_call_send_piece);
}

static bool plan_body(ff_call *call, ff_scope *scope) {
    bool is_batch = call->route->handle == ff_handle_batch;
    ff_frame_parts body = {.header = ff_buffer_bytes(&call->exchange->body)};
    if (is_batch && !ff_frame_split(body.header, &body, &call->error)) {
        return false;
    }
    cJSON *json = ff_json_parse(body.header, &call->api->desc.limits, &call->error);
    bool planned =
        json && (is_batch ? ff_plan_batch(scope, json, body.payload, &call->plan, &call->error)
                          : ff_plan_render(scope, json, &call->plan, &call->error));
    cJSON_Delete(json);
    return planned;
}

static bool plan_on_thread(ff_call *call) {
    return plan_body(call, &(ff_scope){call->api});
}

static void on_body(ff_call *call) {
    size_t size = call->exchange->body.size;
    ff_scope scope = {call->api, .on_loop = true, .needs_thread = size > FF_TINY_JSON_BYTES};
    if (!scope.needs_thread && plan_body(call, &scope)) {
        ff_call_render(call);
    } else if (scope.needs_thread) {
        ff_call_run(call, ff_lane_for(size), plan_on_thread, ff_call_render);
    } else {
        ff_call_fail(call, &call->error);
    }
}

void ff_handle_render(ff_call *call) {
    bool wants_frames = ff_head_lists(&call->exchange->head, "Accept", FF_FRAMES_TYPE);
    call->form = wants_frames ? FF_REPLY_FRAMES : FF_REPLY_FILES;
    ff_call_collect(call, true, on_body);
}

void ff_handle_batch(ff_call *call) {
    call->form = FF_REPLY_FRAMES;
    ff_call_collect(call, true, on_body);
}
