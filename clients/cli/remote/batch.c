#include "clients/cli/remote/batch.h"

#include "clients/cli/local/trees.h"
#include "protocol/frame/frame.h"
#include "protocol/json/writer.h"

typedef struct {
    size_t rows, row_views, received;
    ff_stack_sink *sink;
    void *context;
    ff_frame_reader reader;
    bool turned_busy; // the reply ended with a 503 frame
} reply;

// SIZE_MAX unless it is from 0 to `most`.
static size_t read_count(const cJSON *header, const char *pointer, size_t most) {
    double number = ff_tree_get_number(header, pointer, -1);
    return number >= 0 && number <= (double)most ? (size_t)number : SIZE_MAX;
}

static bool on_frame(void *context, const ff_frame_parts *parts, ff_error *error) {
    reply *self = context;
    cJSON *header = ff_json_parse(parts->header, NULL, error);
    const cJSON *problem = ff_json_member(header, "error");
    ff_received_stack stack = {read_count(header, "/view", self->row_views - 1),
                               read_count(header, "/row", self->rows),
                               read_count(header, "/rows", self->rows), header, parts->payload};
    bool ok = false;
    if (problem) {
        ff_read_problem(problem, (long)read_count(problem, "/status", UINT16_MAX), error);
        self->turned_busy = ff_code_status(error->code) == 503;
    } else if (stack.view == SIZE_MAX || stack.row == SIZE_MAX || stack.rows == 0 ||
               stack.rows > self->rows - stack.row) {
        ff_error_set(error, FF_ERR_INTERNAL, "the server sent a frame that makes no sense");
    } else {
        ok = self->sink(self->context, &stack, error);
        self->received += stack.rows;
    }
    cJSON_Delete(header);
    return ok;
}

static bool on_piece(void *context, ff_bytes piece, ff_error *error) {
    reply *self = context;
    return ff_frame_reader_feed(&self->reader, piece, on_frame, self, error);
}

static bool attempt(ff_remote *remote, ff_bytes body, reply self, ff_answer *answer,
                    ff_error *error) {
    ff_call call = {"POST",         "/v1/batch",         body,
                    FF_FRAMES_TYPE, .receive = on_piece, .context = &self};
    bool ok = ff_remote_attempt(remote, &call, answer, error);
    answer->may_retry |= self.turned_busy || ok;
    ff_buffer_free(&answer->body);
    ff_frame_reader_free(&self.reader);
    size_t views = self.rows * self.row_views;
    return ok && (self.received == views ||
                  ff_fail(error, FF_ERR_BUSY, "the reply ended after %zu of %zu views",
                          self.received, views));
}

bool ff_render_batch(ff_remote *remote, const cJSON *request, ff_bytes table, ff_stack_sink *sink,
                     void *context, ff_error *error) {
    int listed = cJSON_GetArraySize(ff_json_member(request, "views"));
    reply self = {read_count(request, "/rows", UINT32_MAX), (size_t)FF_MAX(listed, 1), .sink = sink,
                  .context = context};
    ff_buffer body = {0};
    ff_frame_open_header(&body);
    ff_json_value(&(ff_json_writer){&body}, NULL, request);
    bool ok = ff_frame_close_header(&body, table.size, error);
    ff_buffer_append(&body, table.data, table.size);
    ok = ok && (!body.failed || ff_fail_memory(error));
    ff_answer answer;
    for (uint32_t failures = 1;
         ok && !attempt(remote, ff_buffer_bytes(&body), self, &answer, error); failures++) {
        ok = ff_remote_back_off(remote, &answer, failures, error);
    }
    ff_buffer_free(&body);
    return ok;
}
