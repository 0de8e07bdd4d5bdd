#include "server/reply/reply.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/frame/frame.h"
#include "server/reply/header.h"

// The most that the loop takes on: each is a fraction of a millisecond.
enum { QUICK_CHECKSUM_PIXELS = 256 * 256, QUICK_ENCODE_PIXELS = 16 * 16 };
enum { QUICK_LIST_ITEMS = 64, QUICK_TAG_SIZE = 64 << 10 };

enum {
    DIRECTORY_PIECE_ENTRIES = 4096,
    NANOSECONDS_A_MILLISECOND = 1000000,
    MILLISECONDS_A_SECOND = 1000
};

static bool is_zip(const ff_reply_desc *desc) {
    return desc->form == FF_REPLY_FILES && !ff_request_is_one_file(desc->request);
}

static bool needs_no_encoder(ff_format format) {
    return format == FF_FORMAT_RAW || format == FF_FORMAT_NPY;
}

bool ff_reply_is_quick(const ff_reply_desc *desc, const ff_finished_view *view) {
    const ff_request *request = desc->request;
    const ff_delivery *delivery = ff_request_delivery(request, view->index);
    const ff_report *report = view->report;
    size_t pixels = (size_t)view->view->camera.width * view->view->camera.height;
    // Tiny views add up when a slice brings hundreds at once.
    bool is_tiny = request->view_count == 1 && pixels <= QUICK_ENCODE_PIXELS;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        ff_format format = delivery->encodings[output].format;
        if ((delivery->outputs & FF_BIT(output)) && !needs_no_encoder(format) &&
            !(is_tiny && format == FF_FORMAT_PNG)) {
            return false;
        }
    }
    return !view->view->annotations.enabled &&
           report->objects.count + report->picks.count <= QUICK_LIST_ITEMS &&
           (!request->tag || strnlen(request->tag, QUICK_TAG_SIZE) < QUICK_TAG_SIZE) &&
           (!is_zip(desc) || pixels <= QUICK_CHECKSUM_PIXELS);
}

// `output` is FF_OUTPUT_COUNT for the view's JSON.
static void name_entry(const ff_request *request, size_t view, ff_output output,
                       char name[FF_ENTRY_NAME_SIZE]) {
    if (output == FF_OUTPUT_COUNT) {
        snprintf(name, FF_ENTRY_NAME_SIZE, "%06zu.json", view);
    } else {
        snprintf(name, FF_ENTRY_NAME_SIZE, "%06zu.%s.%s", view, ff_output_describe(output).name,
                 ff_format_describe(ff_request_delivery(request, view)->encodings[output].format)
                     .extension);
    }
}

// It judges the scene's labels, not those in sight, so that a dataset does not fail halfway.
static bool check_labels(ff_output output, ff_format format, const ff_report *report,
                         ff_error *error) {
    uint32_t largest = output == FF_OUTPUT_ID      ? report->largest_id
                       : output == FF_OUTPUT_CLASS ? report->largest_class
                                                   : report->largest_material;
    if (format != FF_FORMAT_PNG || !(FF_LABEL_OUTPUTS & FF_BIT(output)) || largest <= UINT16_MAX) {
        return true;
    }
    return ff_fail(error, FF_ERR_INVALID_VALUE,
                   "the scene has the %s %u, but a 16-bit png holds up to 65535; use npy or tiff",
                   ff_output_describe(output).name, largest);
}

static bool encode_plane(const ff_finished_view *view, const ff_encoding *encoding,
                         ff_buffer *memory, ff_encoded_plane *plane, ff_error *error) {
    const ff_camera *camera = &view->view->camera;
    const void *samples = view->planes[plane->output];
    if (ff_format_is_video(encoding->format)) {
        plane->content = view->video.content;
        return true;
    }
    if (needs_no_encoder(encoding->format)) {
        ff_plane raw = ff_plane_of(plane->output, camera->width, camera->height, samples);
        if (encoding->format == FF_FORMAT_NPY) {
            if (!ff_buffer_extend(memory, FF_NPY_HEADER_SIZE)) {
                return ff_fail_memory(error);
            }
            ff_npy_header(&raw, memory->data);
        }
        plane->prefix = ff_buffer_bytes(memory);
        plane->content = (ff_bytes){samples, ff_plane_size(&raw)};
        return true;
    }
    ff_encode_job job = {.output = plane->output,
                         .width = camera->width,
                         .height = camera->height,
                         .samples = samples,
                         .color = view->planes[FF_OUTPUT_COLOR],
                         .encoding = *encoding};
    if (!check_labels(plane->output, encoding->format, view->report, error) ||
        !ff_encode_output(&job, memory, plane->warning, error)) {
        return false;
    }
    if (encoding->format == FF_FORMAT_PREVIEW) {
        plane->range = ff_preview_range(job.output, samples, (size_t)job.width * job.height);
    }
    plane->content = ff_buffer_bytes(memory);
    return true;
}

static bool encode_planes(const ff_request *request, const ff_finished_view *view,
                          ff_reply_part *part, ff_encoded_planes *planes, ff_error *error) {
    uint64_t start = uv_hrtime();
    const ff_delivery *delivery = ff_request_delivery(request, view->index);
    planes->count = 0;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (!(delivery->outputs & FF_BIT(output))) {
            continue;
        }
        ff_encoded_plane *plane = &planes->items[planes->count++];
        *plane = (ff_encoded_plane){.output = output};
        if (!encode_plane(view, &delivery->encodings[output], &part->encoded[output], plane,
                          error)) {
            ff_error_prefix(error, "%s", ff_output_describe(output).name);
            return ff_fail_within(error, "outputs");
        }
    }
    planes->encode_ms = (double)(uv_hrtime() - start) / NANOSECONDS_A_MILLISECOND +
                        view->video.seconds * MILLISECONDS_A_SECOND;
    return true;
}

static void add_bytes(ff_reply_part *part, ff_bytes bytes) {
    if (bytes.size > 0) {
        part->buffers[part->piece.buffer_count++] =
            (uv_buf_t){.base = (char *)bytes.data, .len = bytes.size};
        part->piece.size += bytes.size;
    }
}

static void add_plane(ff_reply_part *part, const ff_encoded_plane *plane) {
    add_bytes(part, plane->prefix);
    add_bytes(part, plane->content);
}

static bool build_frame(const ff_reply_desc *desc, const ff_finished_view *view,
                        ff_encoded_planes *planes, ff_reply_part *part, ff_error *error) {
    static const uint8_t zeros[FF_FRAME_ALIGNMENT];
    uint64_t payload_size = 0;
    for (size_t index = 0; index < planes->count; index++) {
        ff_encoded_plane *plane = &planes->items[index];
        plane->is_lent = view->lent_offsets != NULL;
        plane->offset = plane->is_lent ? view->lent_offsets[plane->output] : payload_size;
        payload_size += plane->is_lent ? 0 : ff_encoded_size(plane);
        payload_size += ff_frame_padding(payload_size);
    }
    ff_frame_open_header(&part->header);
    ff_write_header(&part->header, desc, view, planes);
    if (!ff_frame_close_header(&part->header, payload_size, error)) {
        return false;
    }
    part->piece.content_type = FF_FRAMES_TYPE;
    part->piece.extension = "ffr";
    add_bytes(part, ff_buffer_bytes(&part->header));
    for (size_t index = 0; !view->lent_offsets && index < planes->count; index++) {
        add_plane(part, &planes->items[index]);
        add_bytes(part, (ff_bytes){zeros, ff_frame_padding(part->piece.size)});
    }
    return true;
}

static void mark_as_zip(ff_piece *piece) {
    piece->content_type = "application/zip";
    piece->extension = "zip";
}

static bool describe_entry(const ff_encoded_plane *file, ff_zip_entry *entry, ff_error *error) {
    if (ff_encoded_size(file) > FF_ZIP_LARGEST_ENTRY) {
        return ff_fail(error, FF_ERR_OVER_LIMIT, "%s would have 4 GiB or more", file->file);
    }
    uint32_t crc = libdeflate_crc32(0, file->prefix.data, file->prefix.size);
    *entry = (ff_zip_entry){libdeflate_crc32(crc, file->content.data, file->content.size),
                            (uint32_t)ff_encoded_size(file)};
    return true;
}

static bool build_zip_entries(const ff_reply_desc *desc, const ff_finished_view *view,
                              ff_encoded_planes *planes, ff_reply_part *part, ff_error *error) {
    const ff_encoded_plane *files[FF_OUTPUT_COUNT + 1];
    for (size_t index = 0; index < planes->count; index++) {
        ff_encoded_plane *plane = &planes->items[index];
        name_entry(desc->request, view->index, plane->output, plane->file);
        files[index] = plane;
    }
    ff_write_header(&part->header, desc, view, planes);
    ff_encoded_plane json = {.content = ff_buffer_bytes(&part->header)};
    name_entry(desc->request, view->index, FF_OUTPUT_COUNT, json.file);
    files[planes->count] = &json;
    size_t count = planes->count + 1;

    size_t header_starts[FF_OUTPUT_COUNT + 2] = {0};
    for (size_t index = 0; index < count; index++) {
        if (!describe_entry(files[index], &part->entries[index], error)) {
            return false;
        }
        ff_zip_write_local_header(&part->zip_headers, files[index]->file, part->entries[index]);
        header_starts[index + 1] = part->zip_headers.size;
    }
    if (part->header.failed || part->zip_headers.failed) {
        return ff_fail_memory(error);
    }
    for (size_t index = 0; index < count; index++) {
        add_bytes(part, (ff_bytes){part->zip_headers.data + header_starts[index],
                                   header_starts[index + 1] - header_starts[index]});
        add_plane(part, files[index]);
    }
    part->entry_count = count;
    part->piece.last = false;
    mark_as_zip(&part->piece);
    return true;
}

// The request's own warnings come first, since they may explain the worker's.
static bool add_warnings(const ff_request *request, ff_finished_view *view, ff_reply_part *part) {
    const char *own[FF_MOST_REQUEST_WARNINGS];
    size_t count = ff_request_warnings(request, view->index, own);
    if (count == 0) {
        return true;
    }
    ff_names reported = view->report->warnings;
    ff_buffer_append(&part->warnings, own, count * sizeof *own);
    ff_buffer_append(&part->warnings, reported.items, reported.count * sizeof *own);
    part->report = *view->report;
    part->report.warnings = (ff_names){(const char **)part->warnings.data, count + reported.count};
    view->report = &part->report;
    return !part->warnings.failed;
}

static bool build_part(const ff_reply_desc *desc, const ff_finished_view *view, ff_reply_part *part,
                       ff_error *error) {
    ff_encoded_planes planes;
    if (!encode_planes(desc->request, view, part, &planes, error)) {
        return false;
    }
    part->piece = (ff_piece){.buffers = part->buffers,
                             .view = view->index,
                             .last = view->index + 1 == desc->request->view_count,
                             .report = view->report,
                             .mapped = view->video.is_mapped ? view->video.content : (ff_bytes){0}};
    if (desc->form == FF_REPLY_FRAMES) {
        return build_frame(desc, view, &planes, part, error);
    }
    if (is_zip(desc)) {
        return build_zip_entries(desc, view, &planes, part, error);
    }
    if (planes.count == 0) {
        return true;
    }
    const ff_encoded_plane *only = &planes.items[0];
    ff_format_facts format = ff_format_describe(
        ff_request_delivery(desc->request, view->index)->encodings[only->output].format);
    part->piece.content_type = format.media_type;
    part->piece.extension = format.extension;
    if (only->warning[0]) {
        part->piece.warning = memcpy(part->warning, only->warning, sizeof part->warning);
    }
    add_plane(part, only);
    return true;
}

bool ff_reply_build(const ff_reply_desc *desc, const ff_finished_view *view, ff_reply_part *part,
                    ff_error *error) {
    ff_finished_view warned = *view;
    return (add_warnings(desc->request, &warned, part) || ff_fail_memory(error)) &&
           build_part(desc, &warned, part, error);
}

size_t ff_reply_part_size(const ff_reply_part *part) {
    size_t size = part->header.size + part->zip_headers.size;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        size += part->encoded[output].size;
    }
    return size;
}

void ff_reply_part_free(ff_reply_part *part) {
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        ff_buffer_free(&part->encoded[output]);
    }
    ff_buffer_free(&part->header);
    ff_buffer_free(&part->zip_headers);
    ff_buffer_free(&part->stack_buffers);
    ff_buffer_free(&part->cameras);
    ff_buffer_free(&part->warnings);
}

bool ff_reply_index_add(ff_reply_index *index, const ff_reply_part *part) {
    if (!ff_array_reserve(&index->entries, index->entries.count + part->entry_count)) {
        return false;
    }
    for (size_t entry = 0; entry < part->entry_count; entry++) {
        index->entries.items[index->entries.count++] = part->entries[entry];
    }
    return true;
}

// Each view's entries are its outputs in order, and then its JSON.
static void name_next_entry(const ff_request *request, ff_reply_index *index,
                            char name[FF_ENTRY_NAME_SIZE]) {
    uint32_t files = ff_request_delivery(request, index->view)->outputs | FF_BIT(FF_OUTPUT_COUNT);
    ff_output output = (ff_output)__builtin_ctz(files & -FF_BIT(index->output));
    name_entry(request, index->view, output, name);
    index->view += output == FF_OUTPUT_COUNT;
    index->output = (output + 1) % (FF_OUTPUT_COUNT + 1);
}

bool ff_reply_build_directory(const ff_reply_desc *desc, ff_reply_index *index, ff_reply_part *part,
                              ff_error *error) {
    ff_zip_directory *directory = &index->directory;
    size_t end = FF_MIN(directory->count + DIRECTORY_PIECE_ENTRIES, index->entries.count);
    for (size_t entry = directory->count; entry < end; entry++) {
        char name[FF_ENTRY_NAME_SIZE];
        name_next_entry(desc->request, index, name);
        ff_zip_write_directory_entry(&part->zip_headers, directory, name,
                                     index->entries.items[entry]);
    }
    part->piece = (ff_piece){.buffers = part->buffers,
                             .view = (uint32_t)desc->request->view_count,
                             .last = end == index->entries.count};
    mark_as_zip(&part->piece);
    if (part->piece.last) {
        ff_zip_write_end(&part->zip_headers, directory);
    }
    add_bytes(part, ff_buffer_bytes(&part->zip_headers));
    return !part->zip_headers.failed || ff_fail_memory(error);
}

void ff_reply_index_free(ff_reply_index *index) {
    free(index->entries.items);
    *index = (ff_reply_index){0};
}
