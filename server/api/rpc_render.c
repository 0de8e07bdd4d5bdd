// The methods that wait for a job of their own: render, batch and stream.pick.
#include <stdlib.h>

#include "server/api/stream.h"
#include "server/reply/header.h"

static void on_end(void *context, const ff_error *error, uint32_t view) {
    (void)view;
    ff_rpc *rpc = context;
    ff_session *session = rpc->session;
    rpc->job = NULL;
    if (error) {
        rpc->error = *error;
    }
    ff_rpc_finish(rpc, !error);
    ff_session_resume(session);
}

static bool submit(ff_rpc *rpc, ff_job_desc job) {
    job.account = rpc->session->account;
    job.form = FF_REPLY_FRAMES;
    job.on_end = on_end;
    job.context = rpc;
    return ff_plan_submit(rpc->session->api, &rpc->plan, job, &rpc->job, &rpc->error);
}

static bool plan_render(ff_rpc *rpc) {
    return ff_plan_render(&rpc->scope, rpc->params, &rpc->plan, &rpc->error);
}

static void send_frame(void *context, ff_piece *piece) {
    const ff_rpc *rpc = context;
    ff_websocket_send_binary(rpc->session->socket, piece->buffers, piece->buffer_count,
                             ff_release_of(piece));
}

static bool start_render(ff_rpc *rpc) {
    const char *members =
        ff_arena_printf(&rpc->arena, "\"request\":%s", rpc->id ? rpc->id : "null");
    ff_buffer_printf(&rpc->answer, "{\"views\":%zu}", rpc->plan.request->view_count);
    return members ? submit(rpc, (ff_job_desc){.members = members, .on_piece = send_frame})
                   : ff_fail_memory(&rpc->error);
}

const ff_method ff_render_method = {"render", .work = plan_render, .commit = start_render,
                                    .renders = true};

static bool plan_batch(ff_rpc *rpc) {
    return ff_plan_batch(&rpc->scope, rpc->params, rpc->message->parts.payload, &rpc->plan,
                         &rpc->error);
}

const ff_method ff_batch_method = {"batch", .work = plan_batch, .commit = start_render,
                                   .renders = true};

typedef struct {
    uint32_t stream, x, y, view;
} pick_params;

static const ff_field pick_fields[] = {
    {"stream", FF_AT(pick_params, stream), &ff_uint32_type},
    {"x", FF_AT(pick_params, x), &ff_uint32_type, .required = true},
    {"y", FF_AT(pick_params, y), &ff_uint32_type, .required = true},
    {"view", FF_AT(pick_params, view), &ff_uint32_type},
};
static const ff_type pick_type = {FF_STRUCT(pick_params, pick_fields)};

static bool check_pixel(ff_rpc *rpc) {
    const pick_params *params = rpc->arguments;
    ff_view *view = ff_request_view(rpc->plan.request, params->view, &rpc->error);
    if (!view) {
        return false;
    }
    uint32_t width = view->camera.width;
    uint32_t height = view->camera.height;
    bool is_query = view->query.origins.items != NULL;
    free(view);
    if (is_query) {
        ff_error_set(&rpc->error, FF_ERR_INVALID_VALUE, "view %u is a query, which has no pixels",
                     params->view);
        return ff_fail_within(&rpc->error, "view");
    }
    if (params->x < width && params->y < height) {
        return true;
    }
    ff_error_set(&rpc->error, FF_ERR_INVALID_VALUE, "the pixel %u, %u is outside the %ux%u picture",
                 params->x, params->y, width, height);
    return ff_fail_within(&rpc->error, "%s", params->x < width ? "y" : "x");
}

static bool prepare_pick(ff_rpc *rpc) {
    if (!ff_stream_find(rpc)) {
        return false;
    }
    const ff_stream *stream = rpc->stream;
    rpc->plan.request = ff_request_retain(stream->shown ? stream->shown : stream->plan.request);
    rpc->heavy |= stream->heavy;
    uint32_t view = ((const pick_params *)rpc->arguments)->view;
    if (view >= rpc->plan.request->view_count) {
        ff_error_set(&rpc->error, FF_ERR_INVALID_VALUE, "the stream has no view %u", view);
        return ff_fail_within(&rpc->error, "view");
    }
    return check_pixel(rpc);
}

// That view of the same state, with the pick and nothing else to deliver.
static bool plan_pick(ff_rpc *rpc) {
    const pick_params *params = rpc->arguments;
    const cJSON *view = ff_request_written_view(rpc->plan.request, params->view);
    ff_buffer text = {0};
    ff_json_writer json = {&text, .follows = true};
    ff_buffer_printf(&text, "{\"pick\":[[%u,%u]],\"annotations\":null", params->x, params->y);
    if (view) {
        ff_json_begin_array(&json, "views");
        ff_json_begin_object(&json, NULL);
        FF_JSON_EACH(member, view) {
            if (strcmp(member->string, "outputs") != 0) {
                ff_json_value(&json, member->string, member);
            }
        }
        ff_json_end_object(&json);
        ff_json_end_array(&json);
    }
    ff_json_begin_object(&json, "outputs");
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        ff_json_null(&json, ff_output_describe(output).name);
    }
    ff_buffer_append_text(&text, "}}");
    cJSON *update = ff_json_take(&text, &rpc->error);
    bool planned = update && ff_plan_update(&rpc->scope, update, &rpc->plan, &rpc->error);
    cJSON_Delete(update);
    return planned;
}

static void take_pick(void *context, ff_piece *piece) {
    ff_rpc *rpc = context;
    if (piece->report->picks.count > 0) {
        ff_write_pick(&(ff_json_writer){&rpc->answer}, NULL, piece->report->picks.items);
    }
    ff_piece_release(piece);
}

static bool start_pick(ff_rpc *rpc) {
    return submit(rpc, (ff_job_desc){.interactive = true, .on_piece = take_pick});
}

const ff_method ff_stream_pick_method = {"stream.pick", &pick_type, prepare_pick,
                                         plan_pick,     start_pick, .renders = true};
