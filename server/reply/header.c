#include "server/reply/header.h"

#include <openssl/evp.h>

#include "protocol/frame/frame.h"
#include "server/reply/error_frame.h"

static void begin_header(ff_json_writer *json, uint32_t view, const char *members) {
    ff_json_begin_object(json, NULL);
    ff_json_integer(json, "view", view);
    if (members && members[0]) {
        ff_buffer_append_text(json->buffer, ",");
        ff_buffer_append_text(json->buffer, members);
    }
}

static void write_matrix(ff_json_writer *json, const char *key, const ff_affine *matrix) {
    ff_json_begin_array(json, key);
    for (size_t row = 0; row < 3; row++) {
        ff_json_numbers(json, NULL, matrix->rows[row], 4);
    }
    ff_json_raw(json, NULL, "[0,0,0,1]");
    ff_json_end_array(json);
}

static void write_box(ff_json_writer *json, const char *key, ff_rect box) {
    ff_json_numbers(json, key, (double[]){box.x, box.y, box.width, box.height}, 4);
}

// What a client needs beside the intrinsics to turn pixels into rays.
static void write_distortion(ff_json_writer *json, const ff_camera *camera, ff_lens_type lens) {
    bool distorted = false;
    for (size_t term = 0; term < FF_COUNT(camera->distortion); term++) {
        distorted |= camera->distortion[term] != 0;
    }
    if (lens == FF_LENS_PERSPECTIVE && distorted) {
        ff_json_numbers(json, "distortion", camera->distortion,
                        FF_MAX(camera->distortion_count, 5));
    } else if (lens == FF_LENS_OPENCV_FISHEYE) {
        ff_json_numbers(json, "distortion", camera->distortion, 4);
    } else if (lens == FF_LENS_LIDAR) {
        ff_json_numbers(json, "elevations", camera->elevations.items, camera->elevations.count);
    } else if (lens == FF_LENS_FISHEYE) {
        ff_json_number(json, "alpha", camera->alpha);
        ff_json_number(json, "xi", camera->xi);
    }
}

static void write_lens(ff_json_writer *json, const ff_finished_view *view) {
    const ff_report *report = view->report;
    static const char *const lenses[] = {[FF_LENS_PERSPECTIVE] = "perspective",
                                         [FF_LENS_ORTHOGRAPHIC] = "orthographic",
                                         [FF_LENS_FISHEYE] = "fisheye",
                                         [FF_LENS_EQUIRECTANGULAR] = "equirectangular",
                                         [FF_LENS_OPENCV_FISHEYE] = "opencv_fisheye",
                                         [FF_LENS_LIDAR] = "lidar"};
    ff_json_string(json, "lens", lenses[report->lens]);
    write_distortion(json, &view->view->camera, report->lens);
    ff_json_string(json, "axes", "opencv");
}

static void write_camera(ff_json_writer *json, const ff_report *report) {
    ff_json_begin_object(json, "intrinsics");
    ff_json_number(json, "fx", report->intrinsics.fx);
    ff_json_number(json, "fy", report->intrinsics.fy);
    ff_json_number(json, "cx", report->intrinsics.cx);
    ff_json_number(json, "cy", report->intrinsics.cy);
    ff_json_end_object(json);
    write_matrix(json, "camera_to_world", &report->camera_to_world);
    if (report->exposure > 0) {
        ff_json_float(json, "exposure", report->exposure);
    }
    if (report->has_unprojection) {
        ff_json_numbers(json, "unprojection", report->unprojection, 2);
    }
}

static void write_plane(ff_json_writer *json, const ff_encoded_plane *plane,
                        const ff_encoding *encoding, const ff_finished_view *finished) {
    const ff_view *view = finished->view;
    ff_output_layout layout = ff_output_describe(plane->output);
    bool narrowed = encoding->format == FF_FORMAT_PNG && layout.type != FF_UINT8;
    double shape[] = {view->camera.height, view->camera.width, layout.channels};
    ff_json_begin_object(json, NULL);
    ff_json_string(json, "name", layout.name);
    ff_json_string(json, "format", ff_format_describe(encoding->format).name);
    ff_json_string(json, "dtype", ff_sample_dtype(narrowed ? FF_UINT16 : layout.type));
    ff_json_numbers(json, "shape", shape, layout.channels > 1 ? 3 : 2);
    if (narrowed && layout.type == FF_FLOAT32) {
        ff_json_number(json, "scale", encoding->scale);
    }
    if (plane->range.farthest > 0) {
        ff_json_numbers(json, "range", (double[]){plane->range.nearest, plane->range.farthest}, 2);
    }
    if (view->camera_frame & FF_BIT(plane->output)) {
        ff_json_string(json, "frame", "camera");
    }
    if (encoding->format == FF_FORMAT_H264) {
        ff_json_bool(json, "key", finished->video.frame.key);
        ff_json_string(json, "codec", finished->video.frame.codec);
    }
    if (plane->file[0]) {
        ff_json_string(json, "file", plane->file);
    } else {
        ff_json_integer(json, plane->is_lent ? "memory_offset" : "offset", (int64_t)plane->offset);
    }
    ff_json_integer(json, "length", (int64_t)ff_encoded_size(plane));
    ff_json_end_object(json);
}

static void write_mask(ff_json_writer *json, const char *key, ff_uint32s runs,
                       const ff_report *report) {
    ff_json_begin_object(json, key);
    ff_json_numbers(json, "size", (double[]){report->height, report->width}, 2);
    ff_json_begin_array(json, "counts");
    for (size_t run = 0; run < runs.count; run++) {
        ff_json_integer(json, NULL, runs.items[run]);
    }
    ff_json_end_array(json);
    ff_json_end_object(json);
}

static void write_base64(ff_json_writer *json, const char *key, ff_packed_numbers bytes) {
    ff_json_raw(json, key, "\"");
    uint8_t *text = ff_buffer_extend(json->buffer, (bytes.count + 2) / 3 * 4);
    if (text) {
        EVP_EncodeBlock(text, bytes.items, (int)bytes.count);
    }
    ff_buffer_append_text(json->buffer, "\"");
}

static void write_annotation(ff_json_writer *json, const ff_object_report *object,
                             const ff_report *report, ff_annotations annotations) {
    if (object->instance.given) {
        ff_json_integer(json, "instance", object->instance.value);
    }
    write_matrix(json, "object_to_camera", &object->object_to_camera);
    write_matrix(json, "scaled_to_camera", &object->scaled_to_camera);
    if (annotations.split) {
        write_mask(json, "mask", object->mask, report);
    }
    if (!annotations.visible_only) {
        ff_json_integer(json, "full_pixels", object->full_pixels);
        write_box(json, "full_box", object->full_box);
        write_mask(json, "full_mask", object->full_mask, report);
    }
    if (annotations.canvas) {
        ff_json_integer(json, "canvas_pixels", (int64_t)object->canvas_pixels);
        write_box(json, "canvas_box", object->canvas_box);
    }
    if (object->indices.count) {
        ff_json_begin_object(json, "mesh");
        write_base64(json, "positions", object->positions);
        write_base64(json, "colors", object->colors);
        write_base64(json, "indices", object->indices);
        ff_json_end_object(json);
    }
}

static void write_objects(ff_json_writer *json, const ff_report *report,
                          ff_annotations annotations) {
    ff_json_begin_array(json, "objects");
    for (size_t index = 0; index < report->objects.count; index++) {
        const ff_object_report *object = &report->objects.items[index];
        ff_json_begin_object(json, NULL);
        ff_json_integer(json, "id", object->id);
        ff_json_integer(json, "class", object->class_id);
        ff_json_string(json, "node", object->node);
        if (object->part) {
            ff_json_string(json, "part", object->part);
        }
        ff_json_integer(json, "pixels", object->pixels);
        write_box(json, "box", object->box);
        if (annotations.enabled) {
            write_annotation(json, object, report, annotations);
        }
        ff_json_end_object(json);
    }
    ff_json_end_array(json);
}

static void write_materials(ff_json_writer *json, const ff_report *report) {
    ff_json_begin_array(json, "materials");
    for (size_t index = 0; index < report->materials.count; index++) {
        const ff_material_report *material = &report->materials.items[index];
        ff_json_begin_object(json, NULL);
        ff_json_integer(json, "value", material->value);
        ff_json_string(json, "name", material->name);
        ff_json_string(json, "node", material->node);
        ff_json_end_object(json);
    }
    ff_json_end_array(json);
}

void ff_write_pick(ff_json_writer *json, const char *key, const ff_pick_report *pick) {
    if (!pick->hit) {
        ff_json_null(json, key);
        return;
    }
    ff_json_begin_object(json, key);
    ff_json_integer(json, "id", pick->id);
    ff_json_string(json, "node", pick->node);
    ff_json_string(json, "part", pick->part);
    if (pick->instance.given) {
        ff_json_integer(json, "instance", pick->instance.value);
    } else {
        ff_json_null(json, "instance");
    }
    ff_json_numbers(json, "position", pick->position.at, 3);
    ff_json_numbers(json, "normal", pick->normal.at, 3);
    ff_json_number(json, "distance", pick->distance);
    ff_json_end_object(json);
}

static void write_milliseconds(ff_json_writer *json, const char *key, double value) {
    enum { STEPS = 1000 };
    ff_json_number(json, key, round(value * STEPS) / STEPS);
}

static void write_remarks(ff_json_writer *json, const ff_report *report,
                          const ff_encoded_planes *planes) {
    ff_json_begin_object(json, "stats");
    ff_json_integer(json, "triangles", (int64_t)report->triangles);
    write_milliseconds(json, "render_ms", report->render_ms);
    write_milliseconds(json, "encode_ms", planes->encode_ms);
    ff_json_end_object(json);
    ff_json_begin_array(json, "warnings");
    for (size_t index = 0; index < report->warnings.count; index++) {
        ff_json_string(json, NULL, report->warnings.items[index]);
    }
    for (size_t index = 0; index < planes->count; index++) {
        if (planes->items[index].warning[0]) {
            ff_json_string(json, NULL, planes->items[index].warning);
        }
    }
    ff_json_end_array(json);
}

void ff_begin_header(ff_json_writer *json, const ff_reply_desc *desc,
                     const ff_finished_view *view) {
    begin_header(json, view->index % desc->request->row_views, desc->members);
    if (desc->revision) {
        ff_json_string(json, "revision", desc->revision);
    }
    if (desc->request->tag) {
        ff_json_raw(json, "tag", desc->request->tag);
    }
    const char *name = ff_request_view_name(desc->request, view->index);
    if (name) {
        ff_json_string(json, "name", name);
    }
    ff_json_integer(json, "width", view->report->width);
    ff_json_integer(json, "height", view->report->height);
    if (!view->view->query.origins.items) {
        write_lens(json, view);
    }
}

void ff_write_header(ff_buffer *out, const ff_reply_desc *desc, const ff_finished_view *view,
                     const ff_encoded_planes *planes) {
    const ff_request *request = desc->request;
    const ff_report *report = view->report;
    ff_json_writer json = {out};
    ff_begin_header(&json, desc, view);
    if (!view->view->query.origins.items) {
        write_camera(&json, report);
    }
    const ff_delivery *delivery = ff_request_delivery(request, view->index);
    ff_json_begin_array(&json, "planes");
    for (size_t index = 0; index < planes->count; index++) {
        const ff_encoded_plane *plane = &planes->items[index];
        write_plane(&json, plane, &delivery->encodings[plane->output], view);
    }
    ff_json_end_array(&json);
    if (view->view->annotations.enabled || (delivery->outputs & FF_BIT(FF_OUTPUT_ID))) {
        write_objects(&json, report, view->view->annotations);
    }
    if (view->view->outputs & FF_BIT(FF_OUTPUT_MATERIAL)) {
        write_materials(&json, report);
    }
    if (view->view->picks.items) {
        ff_json_begin_array(&json, "picks");
        for (size_t index = 0; index < report->picks.count; index++) {
            ff_write_pick(&json, NULL, &report->picks.items[index]);
        }
        ff_json_end_array(&json);
    }
    write_remarks(&json, report, planes);
    ff_json_end_object(&json);
}

bool ff_write_error_frame(ff_buffer *frame, uint32_t view, const char *members,
                          const ff_error *problem) {
    ff_frame_open_header(frame);
    ff_json_writer json = {frame};
    begin_header(&json, view, members);
    ff_json_problem(&json, "error", problem);
    ff_json_end_object(&json);
    ff_error error;
    return ff_frame_close_header(frame, 0, &error);
}
