#include "clients/cli/remote/frames.h"

#include <string.h>

#include "clients/cli/local/formats.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"
#include "protocol/codec/format.h"
#include "protocol/frame/frame.h"
#include "protocol/json/writer.h"

typedef struct {
    const cJSON *request;
    size_t view_count, received;
    const cJSON *view; // the next to be received, as it was written; or NULL
    ff_frame_sink *sink;
    void *context;
    ff_frame_reader reader;
    bool has_video;   // so each attempt starts at the first view
    size_t repeats;   // of this attempt's frames, those yet to come that were received before
    bool turned_busy; // the reply ended with a 503 frame
} stream;

ff_output ff_output_named(const char *name) {
    ff_output output = 0;
    while (output < FF_OUTPUT_COUNT && strcmp(ff_output_describe(output).name, name) != 0) {
        output++;
    }
    return output;
}

bool ff_asks_for_video(const cJSON *request, const cJSON *view) {
    const cJSON *color =
        ff_tree_get(ff_json_member(view, "outputs") ? view : request, "/outputs/color");
    return ff_format_is_video(
        ff_format_named(ff_tree_get_text(color, cJSON_IsObject(color) ? "/format" : "", "")));
}

void ff_show_frame_warnings(const ff_received_frame *frame, const char *subject) {
    FF_JSON_EACH(warning, ff_json_member(frame->header, "warnings")) {
        // An asset's own follow the name of what uses it, and were shown if it was uploaded here.
        const char *text = ff_tree_get_text(warning, "", "");
        const char *own = text;
        while ((own = strstr(own, ": ")) && !ff_has_warned(own + strlen(": "))) {
            own++;
        }
        if (!own) {
            ff_warn(subject, text);
        }
    }
}

static bool fail_reply(ff_error *error, const char *fault) {
    return ff_fail(error, FF_ERR_INTERNAL, "the server sent a frame %s", fault);
}

const void *ff_raw_samples(const ff_received_frame *frame, ff_output output, ff_error *error) {
    ff_bytes plane = frame->planes[output];
    if (plane.size != (size_t)frame->width * frame->height * ff_output_pixel_size(output) ||
        (uintptr_t)plane.data % sizeof(float) != 0) {
        fail_reply(error, "with a plane of the wrong size");
        return NULL;
    }
    return plane.data;
}

static bool read_planes(const stream *s, ff_bytes payload, ff_received_frame *frame,
                        ff_error *error) {
    FF_JSON_EACH(plane, ff_json_member(frame->header, "planes")) {
        ff_output output = ff_output_named(ff_tree_get_text(plane, "/name", ""));
        double offset = ff_tree_get_number(plane, "/offset", -1);
        double length = ff_tree_get_number(plane, "/length", -1);
        if (offset < 0 || length < 0 || offset + length > (double)payload.size) {
            return fail_reply(error, "with a plane outside its payload");
        }
        if (output < FF_OUTPUT_COUNT) {
            frame->planes[output] = (ff_bytes){payload.data + (size_t)offset, (size_t)length};
        }
    }
    const cJSON *own = ff_json_member(s->view, "outputs");
    FF_JSON_EACH(wanted, own ? own : ff_json_member(s->request, "outputs")) {
        ff_output output = wanted->string ? ff_output_named(wanted->string) : FF_OUTPUT_COUNT;
        bool may_come_later = output == FF_OUTPUT_COLOR && s->received + 1 < s->view_count &&
                              ff_asks_for_video(s->request, s->view);
        if (output < FF_OUTPUT_COUNT && !cJSON_IsNull(wanted) && !may_come_later &&
            !frame->planes[output].data) {
            return fail_reply(error, "that lacks an output");
        }
    }
    return true;
}

static uint32_t read_side(const cJSON *header, const char *pointer) {
    return (uint32_t)FF_CLAMP(ff_tree_get_number(header, pointer, 0), 0, UINT16_MAX << 8);
}

static bool on_frame(void *context, const ff_frame_parts *parts, ff_error *error) {
    stream *s = context;
    cJSON *header = ff_json_parse(parts->header, NULL, error);
    const cJSON *problem = ff_json_member(header, "error");
    ff_received_frame frame = {s->received, read_side(header, "/width"),
                               read_side(header, "/height"), header};
    bool ok = false;
    if (problem) {
        double status = ff_tree_get_number(problem, "/status", 0);
        ff_read_problem(problem, (long)FF_CLAMP(status, 0, 999), error);
        s->turned_busy = ff_code_status(error->code) == 503;
    } else if (s->repeats > 0) {
        s->repeats--;
        ok = true;
    } else if (!header || !frame.width || !frame.height || s->received == s->view_count) {
        fail_reply(error, "that makes no sense");
    } else {
        ok = read_planes(s, parts->payload, &frame, error) && s->sink(s->context, &frame, error);
        s->received += ok;
        s->view = ok && s->view ? s->view->next : s->view;
    }
    cJSON_Delete(header);
    return ok;
}

static bool on_piece(void *context, ff_bytes piece, ff_error *error) {
    stream *s = context;
    return ff_frame_reader_feed(&s->reader, piece, on_frame, s, error);
}

static void write_remainder(const stream *s, ff_buffer *body) {
    ff_json_writer json = {body};
    ff_json_begin_object(&json, NULL);
    FF_JSON_EACH(member, s->request) {
        if (!s->received || s->has_video || strcmp(member->string, "views") != 0) {
            ff_json_value(&json, member->string, member);
            continue;
        }
        ff_json_begin_array(&json, member->string);
        for (cJSON *view = cJSON_GetArrayItem(member, (int)s->received); view; view = view->next) {
            ff_json_value(&json, NULL, view);
        }
        ff_json_end_array(&json);
    }
    ff_json_end_object(&json);
}

static bool attempt(ff_remote *remote, stream *s, ff_answer *answer, ff_error *error) {
    *answer = (ff_answer){0};
    ff_buffer body = {0};
    write_remainder(s, &body);
    ff_call call = {"POST",
                    "/v1/render",
                    ff_buffer_bytes(&body),
                    .header = "Accept: " FF_FRAMES_TYPE,
                    .receive = on_piece,
                    .context = s};
    s->turned_busy = false;
    s->repeats = s->has_video ? s->received : 0;
    bool ok =
        (!body.failed || ff_fail_memory(error)) && ff_remote_attempt(remote, &call, answer, error);
    answer->may_retry |= s->turned_busy || ok;
    ff_buffer_free(&answer->body);
    ff_buffer_free(&body);
    ff_frame_reader_free(&s->reader);
    s->reader = (ff_frame_reader){0};
    return s->received == s->view_count ||
           (ok && ff_fail(error, FF_ERR_BUSY, "the reply ended after %zu of %zu views", s->received,
                          s->view_count));
}

bool ff_render_frames(ff_remote *remote, const cJSON *request, ff_frame_sink *sink, void *context,
                      ff_error *error) {
    int listed = cJSON_GetArraySize(ff_json_member(request, "views"));
    stream s = {request, (size_t)FF_MAX(listed, 1), .sink = sink, .context = context};
    s.view = cJSON_GetArrayItem(ff_json_member(request, "views"), 0);
    for (const cJSON *view = s.view; view; view = view->next) {
        s.has_video |= ff_asks_for_video(request, view);
    }
    ff_answer answer;
    uint32_t failures = 0;
    do {
        size_t before = s.received;
        if (attempt(remote, &s, &answer, error)) {
            return true;
        }
        failures = s.received > before ? 1 : failures + 1;
    } while (ff_remote_back_off(remote, &answer, failures, error));
    return false;
}
