#include "server/api/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/api/watcher.h"
#include "server/reply/error_frame.h"

enum { MEMBERS_SIZE = 160 };

// A traced state is rasterised, and then traced with ever more samples while nothing changes.
enum { REFINEMENT = 4 };
static const double STILL_SECONDS = 0.1; // before the first of those

static void write_members(const ff_stream *stream, uint64_t seq, char members[MEMBERS_SIZE]) {
    int length =
        snprintf(members, MEMBERS_SIZE, "\"stream\":%u,\"seq\":%" PRIu64 ",\"update\":%" PRIu64,
                 stream->number, seq, stream->drawn_updates);
    if (stream->final_samples > 0) {
        snprintf(members + length, MEMBERS_SIZE - (size_t)length, ",\"samples\":%u,\"final\":%s",
                 stream->samples, stream->samples == stream->final_samples ? "true" : "false");
    }
}

static void send_error(const ff_stream *stream, const ff_error *error, uint32_t view) {
    char members[MEMBERS_SIZE];
    ff_buffer frame = {0};
    write_members(stream, stream->seq, members);
    if (ff_write_error_frame(&frame, view, members, error)) {
        uv_buf_t content = ff_borrow(frame.data, frame.size);
        ff_websocket_send_binary(stream->session->socket, &content, 1,
                                 (ff_release){free, frame.data, frame.size});
    } else {
        ff_buffer_free(&frame);
        ff_websocket_close(stream->session->socket, FF_CLOSE_TRY_LATER, "out of memory");
    }
}

static void drop_state(const ff_stream *stream, ff_request **request) {
    ff_api *api = stream->session->api;
    ff_ledger_strike(&api->ledger, (ff_holding){.request = *request});
    ff_dispose_request(api->loop, request);
}

// Until its first frame leaves, a refinement has no `seq`, and gives way to a new state.
static bool can_interrupt(const ff_stream *stream) {
    return stream->job && stream->drawing && stream->samples > 0;
}

static void on_piece(void *context, ff_piece *piece) {
    ff_stream *stream = context;
    stream->seq += can_interrupt(stream);
    if (stream->drawing) {
        drop_state(stream, &stream->shown);
        stream->shown = stream->drawing;
        stream->drawing = NULL;
    }
    ff_websocket_send_binary(stream->session->socket, piece->buffers, piece->buffer_count,
                             ff_release_of(piece));
}

static void on_end(void *context, const ff_error *error, uint32_t view) {
    ff_stream *stream = context;
    stream->seq += can_interrupt(stream);
    stream->job = NULL;
    drop_state(stream, &stream->drawing);
    if (error) {
        stream->final_samples = 0;
        send_error(stream, error, view);
    }
    ff_session_resume(stream->session);
}

static bool submit(ff_stream *stream, ff_error *error) {
    char members[MEMBERS_SIZE];
    write_members(stream, stream->seq + 1, members);
    ff_plan plan = {ff_request_retain(stream->plan.request), stream->plan.revision};
    ff_job_desc job = {.account = stream->session->account,
                       .form = FF_REPLY_FRAMES,
                       .videos = stream->videos,
                       .interactive = stream->samples == 0,
                       .samples = {stream->final_samples > 0, stream->samples},
                       .delay = stream->samples > 0 && stream->samples < REFINEMENT * REFINEMENT
                                    ? STILL_SECONDS
                                    : 0,
                       .members = members,
                       .on_piece = on_piece,
                       .on_end = on_end,
                       .context = stream};
    return ff_plan_submit(stream->session->api, &plan, job, &stream->job, error);
}

static bool has_room(const ff_stream *stream) {
    return (!stream->job || can_interrupt(stream)) &&
           stream->seq - stream->acknowledged < stream->plan.request->window;
}

static void note_drawing(ff_stream *stream) {
    stream->drawing = ff_request_retain(stream->plan.request);
    ff_ledger_repeat(&stream->session->api->ledger, (ff_holding){.request = stream->drawing});
}

// If the queue is full it is tried again later.
static void refine(ff_stream *stream) {
    const uint32_t before = stream->samples;
    const uint32_t more = FF_MAX(before, 1) * REFINEMENT;
    stream->samples = 2 * more > stream->final_samples ? stream->final_samples : more;
    ff_error error;
    if (submit(stream, &error)) {
        note_drawing(stream);
    } else {
        stream->samples = before;
        ff_watcher_wake(stream->session->api);
    }
}

// A state that cannot be drawn is sent as an error. One that finds the queue full waits.
static void draw(ff_stream *stream) {
    if (!has_room(stream)) {
        return;
    }
    if (!stream->unsent) {
        if (!stream->job && stream->samples < stream->final_samples) {
            refine(stream);
        }
        return;
    }
    ff_job_cancel(&stream->job);
    drop_state(stream, &stream->drawing);
    ff_error error = stream->problem;
    stream->samples = 0;
    stream->final_samples = error.code == FF_OK ? stream->plan.request->traced_samples : 0;
    stream->drawn_updates = stream->updates;
    if (error.code == FF_OK && !submit(stream, &error) && error.code == FF_ERR_BUSY) {
        ff_watcher_wake(stream->session->api);
        return;
    }
    stream->unsent = false;
    stream->seq++;
    if (stream->job) {
        note_drawing(stream);
    } else {
        stream->final_samples = 0;
        send_error(stream, &error, 0);
    }
}

// The call works on a copy of the state, and puts it back when it has succeeded.
static void borrow_state(ff_rpc *rpc) {
    const ff_stream *stream = rpc->stream;
    rpc->plan = (ff_plan){ff_request_retain(stream->plan.request), stream->plan.revision};
    rpc->problem = stream->problem;
}

static bool return_state(ff_rpc *rpc) {
    ff_stream *stream = rpc->stream;
    ff_api *api = rpc->session->api;
    ff_plan old = stream->plan;
    if (!ff_videos_admit(api->queue, rpc->plan.request, stream->videos, &rpc->error) ||
        !ff_ledger_replace(&api->ledger, (ff_holding){.request = rpc->plan.request},
                           (ff_holding){.request = old.request},
                           api->desc.api_limits.ephemeral_bytes, &rpc->error)) {
        return false;
    }
    if (!ff_videos_reserve(api->queue, rpc->plan.request, &stream->videos, &rpc->problem)) {
        ff_videos_give_up(&stream->videos); // for lack of memory, which its frame will report
    }
    stream->plan = rpc->plan;
    rpc->plan = old;
    stream->problem = rpc->problem;
    stream->unsent = true;
    if (stream->plan.request->scene_name) {
        ff_watcher_wake(api);
    }
    return true;
}

// Moves the call's plan to its scene's latest revision, or notes the problem with that.
static bool catch_up(ff_rpc *rpc, bool even_if_tried) {
    ff_plan *plan = &rpc->plan;
    if (!plan->request->scene_name) {
        return true;
    }
    ff_error error;
    ff_scene *scene = ff_scope_find_scene_to_draw(&rpc->scope, plan->request->scene_name, &error);
    ff_revision revision = scene ? rpc->scope.revision : (ff_revision){0};
    bool is_new = even_if_tried || strcmp(revision.text, plan->revision.text) != 0;
    bool possible = !is_new || ff_scope_may_block(&rpc->scope, &rpc->error);
    if (is_new && possible) {
        ff_sources sources = ff_scope_sources(&rpc->scope);
        ff_request *rebased =
            scene ? ff_request_rebase(plan->request, scene, &sources, &error) : NULL;
        rpc->problem = rebased ? (ff_error){0} : error;
        plan->revision = revision;
        if (rebased) {
            ff_request_release(&plan->request);
            plan->request = rebased;
        }
    }
    ff_scene_release(&scene);
    return possible && !rpc->scope.needs_thread;
}

static bool prepare_refresh(ff_rpc *rpc) {
    rpc->stream->suspect = false;
    borrow_state(rpc);
    return true;
}

static bool refresh(ff_rpc *rpc) {
    return catch_up(rpc, false);
}

// Draws at once, or a scene that never stops changing would never be drawn.
static bool commit_refresh(ff_rpc *rpc) {
    ff_stream *stream = rpc->stream;
    if (strcmp(rpc->plan.revision.text, stream->plan.revision.text) != 0 && !return_state(rpc)) {
        stream->plan.revision = rpc->plan.revision;
        stream->problem = rpc->error;
        stream->unsent = true;
    }
    draw(stream);
    return true;
}

static const ff_method refresh_method = {"refresh", NULL, prepare_refresh, refresh, commit_refresh};

void ff_stream_advance(ff_stream *stream) {
    const ff_rpc *working = stream->session->working;
    if (working && working->stream == stream) {
        return; // a newer state is on its way
    }
    if (!stream->suspect) {
        draw(stream);
    } else if (has_room(stream)) {
        ff_session_run(stream->session, &refresh_method, stream);
    }
}

void ff_stream_destroy(ff_stream *stream) {
    ff_api *api = stream->session->api;
    ff_job_cancel(&stream->job);
    ff_videos_give_up(&stream->videos);
    drop_state(stream, &stream->plan.request);
    drop_state(stream, &stream->drawing);
    drop_state(stream, &stream->shown);
    LIST_REMOVE(stream, link);
    stream->session->stream_count--;
    api->stream_count--;
    free(stream);
}

bool ff_stream_find(ff_rpc *rpc) {
    const cJSON *given = ff_json_member(rpc->params, "stream");
    uint32_t count = rpc->session->stream_count;
    uint32_t number = 0;
    ff_reader reader = {&rpc->arena, &rpc->error, .key = "stream"};
    if (given && !ff_read(&reader, &ff_uint32_type, given, &number)) {
        return ff_fail_within(&rpc->error, "stream");
    }
    if (!given && count > 1) {
        return ff_fail_at(&reader, "stream", FF_ERR_MISSING_FIELD,
                          "\"stream\" is required, since this socket has %u streams", count);
    }
    LIST_FOREACH(rpc->stream, &rpc->session->streams, link) {
        if (!given || rpc->stream->number == number) {
            return true;
        }
    }
    return given ? ff_fail_at(&reader, "stream", FF_ERR_NOT_FOUND, "there is no stream %u", number)
                 : ff_fail(&rpc->error, FF_ERR_NOT_FOUND, "this socket has no stream");
}

static bool prepare_start(ff_rpc *rpc) {
    uint64_t limit = rpc->session->api->desc.api_limits.socket_streams;
    return rpc->session->stream_count < limit ||
           ff_fail(&rpc->error, FF_ERR_OVER_LIMIT,
                   "this socket has %ju streams already (--max-socket-streams)", (uintmax_t)limit);
}

static bool plan_start(ff_rpc *rpc) {
    ff_sources sources = ff_scope_sources(&rpc->scope);
    rpc->plan.request = ff_request_parse_stream(rpc->params, &sources, &rpc->error);
    rpc->plan.revision = rpc->scope.revision;
    return rpc->plan.request;
}

static bool start(ff_rpc *rpc) {
    ff_session *session = rpc->session;
    rpc->stream = malloc(sizeof *rpc->stream);
    if (!rpc->stream) {
        return ff_fail_memory(&rpc->error);
    }
    *rpc->stream = (ff_stream){session, session->last_stream + 1, .heavy = rpc->heavy};
    if (!return_state(rpc)) {
        free(rpc->stream);
        rpc->stream = NULL;
        return false;
    }
    session->last_stream++;
    LIST_INSERT_HEAD(&session->streams, rpc->stream, link);
    session->stream_count++;
    session->api->stream_count++;
    ff_buffer_printf(&rpc->answer, "{\"stream\":%u}", rpc->stream->number);
    return true;
}

const ff_method ff_stream_start_method = {"stream.start", NULL, prepare_start, plan_start, start};

static bool prepare_update(ff_rpc *rpc) {
    if (!ff_stream_find(rpc)) {
        return false;
    }
    borrow_state(rpc);
    rpc->stream->heavy |= rpc->heavy;
    rpc->heavy = rpc->stream->heavy || rpc->problem.code != FF_OK;
    return true;
}

// An update is checked against the latest scene. It may also be what makes that one drawable.
static bool plan_update(ff_rpc *rpc) {
    bool names_scene = ff_json_member(rpc->params, "scene");
    if ((!names_scene && !catch_up(rpc, false)) ||
        !ff_plan_update(&rpc->scope, rpc->params, &rpc->plan, &rpc->error)) {
        return false;
    }
    if (names_scene) {
        rpc->plan.revision = rpc->scope.revision;
        rpc->problem.code = FF_OK;
    }
    return rpc->problem.code == FF_OK || catch_up(rpc, true);
}

static bool update(ff_rpc *rpc) {
    if (!return_state(rpc)) {
        return false;
    }
    ff_buffer_printf(&rpc->answer, "{\"update\":%" PRIu64 "}", ++rpc->stream->updates);
    return true;
}

const ff_method ff_stream_update_method = {"stream.update", NULL, prepare_update, plan_update,
                                           update};

typedef struct {
    uint32_t stream, seq;
} stream_params;

static const ff_field choice_fields[] = {{"stream", FF_AT(stream_params, stream), &ff_uint32_type}};
static const ff_field ack_fields[] = {
    {"stream", FF_AT(stream_params, stream), &ff_uint32_type},
    {"seq", FF_AT(stream_params, seq), &ff_uint32_type, .required = true},
};
static const ff_type choice_type = {FF_STRUCT(stream_params, choice_fields)};
static const ff_type ack_type = {FF_STRUCT(stream_params, ack_fields)};

static bool acknowledge(ff_rpc *rpc) {
    ff_stream *stream = rpc->stream;
    uint32_t seq = ((const stream_params *)rpc->arguments)->seq;
    if (seq > stream->seq) {
        ff_error_set(&rpc->error, FF_ERR_INVALID_VALUE, "\"seq\" %u has not been sent", seq);
        return ff_fail_within(&rpc->error, "seq");
    }
    stream->acknowledged = FF_MAX(stream->acknowledged, seq);
    return true;
}

static bool request_key(ff_rpc *rpc) {
    ff_videos_request_key(rpc->stream->videos);
    rpc->stream->unsent = true;
    return true;
}

static bool stop(ff_rpc *rpc) {
    ff_stream_destroy(rpc->stream);
    return true;
}

const ff_method ff_stream_ack_method = {"stream.ack", &ack_type, ff_stream_find,
                                        .commit = acknowledge};
const ff_method ff_stream_key_method = {"stream.key", &choice_type, ff_stream_find,
                                        .commit = request_key};
const ff_method ff_stream_stop_method = {"stream.stop", &choice_type, ff_stream_find,
                                         .commit = stop};
