#include "server/reply/stack.h"

#include <string.h>

#include "protocol/frame/frame.h"
#include "server/reply/header.h"

enum { MOST_WARNINGS = 100 };

typedef struct {
    const ff_finished_view *views;
    size_t rows;
    ff_reply_part *part;
    ff_json_writer json;
    uint64_t payload_size;
} stack;

static void add_bytes(stack *self, const void *data, size_t size) {
    uv_buf_t buffer = {.base = (char *)data, .len = size};
    ff_buffer_append(&self->part->stack_buffers, &buffer, size > 0 ? sizeof buffer : 0);
    self->payload_size += size;
}

// `shape` is that of one row's share; its last number is left out if it is 1.
static void begin_plane(stack *self, const char *name, const char *dtype, const uint32_t shape[3],
                        size_t row_size) {
    ff_json_writer *json = &self->json;
    ff_json_begin_object(json, NULL);
    ff_json_string(json, "name", name);
    ff_json_string(json, "format", "raw");
    ff_json_string(json, "dtype", dtype);
    ff_json_numbers(json, "shape", (double[]){(double)self->rows, shape[0], shape[1], shape[2]},
                    shape[2] > 1 ? 4 : 3);
    ff_json_integer(json, "length", (int64_t)(self->rows * row_size));
}

static void add_output(stack *self, ff_output output) {
    static const uint8_t zeros[FF_FRAME_ALIGNMENT];
    const ff_finished_view *first = self->views;
    const ff_camera *camera = &first->view->camera;
    ff_plane plane = ff_plane_of(output, camera->width, camera->height, NULL);
    begin_plane(self, ff_output_describe(output).name, ff_sample_dtype(plane.type),
                (uint32_t[]){plane.height, plane.width, plane.channels}, ff_plane_size(&plane));
    if (first->view->camera_frame & FF_BIT(output)) {
        ff_json_string(&self->json, "frame", "camera");
    }
    if (first->lent_offsets) {
        ff_json_integer(&self->json, "memory_offset", (int64_t)first->lent_offsets[output]);
    } else {
        ff_json_integer(&self->json, "offset", (int64_t)self->payload_size);
        for (size_t row = 0; row < self->rows; row++) {
            add_bytes(self, self->views[row].planes[output], ff_plane_size(&plane));
        }
        add_bytes(self, zeros, ff_frame_padding(self->payload_size));
    }
    ff_json_end_object(&self->json);
}

static void add_matrices(stack *self, const char *name, uint32_t side, const void *matrices) {
    size_t row_size = sizeof(double) * side * side;
    begin_plane(self, name, "<f8", (uint32_t[]){side, side, 1}, row_size);
    ff_json_integer(&self->json, "offset", (int64_t)self->payload_size);
    ff_json_end_object(&self->json);
    add_bytes(self, matrices, self->rows * row_size);
}

// A camera may ride on a node or frame the scene, so each row has its own.
static void add_cameras(stack *self) {
    typedef double pose[4][4], lens[3][3];
    pose *poses =
        ff_buffer_extend(&self->part->cameras, self->rows * (sizeof(pose) + sizeof(lens)));
    if (!poses) {
        return;
    }
    lens *lenses = (lens *)(poses + self->rows);
    for (size_t row = 0; row < self->rows; row++) {
        const ff_report *report = self->views[row].report;
        ff_intrinsics k = report->intrinsics;
        memcpy(poses[row], (pose){[3][3] = 1}, sizeof(pose));
        memcpy(poses[row], &report->camera_to_world, sizeof report->camera_to_world);
        memcpy(lenses[row], (lens){{k.fx, 0, k.cx}, {0, k.fy, k.cy}, {0, 0, 1}}, sizeof(lens));
    }
    add_matrices(self, "camera_to_world", 4, poses);
    add_matrices(self, "intrinsics", 3, lenses);
}

// Each text once.
static void write_warnings(stack *self, const ff_request *request) {
    const char *texts[FF_MOST_REQUEST_WARNINGS + MOST_WARNINGS];
    size_t count = ff_request_warnings(request, self->views->index, texts);
    for (size_t row = 0; row < self->rows; row++) {
        ff_names own = self->views[row].report->warnings;
        for (size_t at = 0; at < own.count && count < FF_COUNT(texts); at++) {
            size_t same = 0;
            texts[count] = own.items[at] ? own.items[at] : "";
            while (strcmp(texts[same], texts[count]) != 0) {
                same++;
            }
            count += same == count;
        }
    }
    ff_json_strings(&self->json, "warnings", texts, count);
}

bool ff_reply_build_stack(const ff_reply_desc *desc, const ff_finished_view *views, size_t rows,
                          ff_reply_part *part, ff_error *error) {
    stack self = {views, rows, part, {&part->header}};
    ff_buffer_extend(&part->stack_buffers, sizeof(uv_buf_t)); // for the header
    ff_frame_open_header(&part->header);
    ff_begin_header(&self.json, desc, views);
    ff_json_integer(&self.json, "row", (int64_t)(views->index / desc->request->row_views));
    ff_json_integer(&self.json, "rows", (int64_t)rows);
    ff_json_begin_array(&self.json, "planes");
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (views->view->outputs & FF_BIT(output)) {
            add_output(&self, output);
        }
    }
    if (!views->view->query.origins.items) {
        add_cameras(&self);
    }
    ff_json_end_array(&self.json);
    write_warnings(&self, desc->request);
    ff_json_end_object(&self.json);
    part->header.failed |= part->stack_buffers.failed || part->cameras.failed;
    if (!ff_frame_close_header(&part->header, self.payload_size, error)) {
        return false;
    }
    uv_buf_t *buffers = (uv_buf_t *)part->stack_buffers.data;
    buffers[0] = (uv_buf_t){.base = (char *)part->header.data, .len = part->header.size};
    part->piece = (ff_piece){.buffers = buffers,
                             .buffer_count = (unsigned)(part->stack_buffers.size / sizeof *buffers),
                             .size = part->header.size + self.payload_size,
                             .content_type = FF_FRAMES_TYPE,
                             .extension = "ffr",
                             .view = views->index,
                             .report = views->report};
    return true;
}
