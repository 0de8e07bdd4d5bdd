// The JSON that describes a view: a frame's header, or a zip's NNNNNN.json.
#pragma once

#include "protocol/codec/encode/encode.h"
#include "protocol/codec/encode/preview.h"
#include "server/reply/reply.h"

enum { FF_ENTRY_NAME_SIZE = 48 };

typedef struct {
    ff_output output;
    ff_bytes prefix; // an npy header, or nothing
    ff_bytes content;
    bool is_lent;
    uint64_t offset;               // in a frame's payload, or in the lent memory
    char file[FF_ENTRY_NAME_SIZE]; // in a zip; else empty
    char warning[FF_ENCODE_WARNING_SIZE];
    ff_depth_range range; // of a preview
} ff_encoded_plane;

typedef struct {
    ff_encoded_plane items[FF_OUTPUT_COUNT];
    size_t count;
    double encode_ms;
} ff_encoded_planes;

static inline size_t ff_encoded_size(const ff_encoded_plane *plane) {
    return plane->prefix.size + plane->content.size;
}

// Opens a header with the members that a view has in every row of a batch too.
void ff_begin_header(ff_json_writer *json, const ff_reply_desc *desc, const ff_finished_view *view);

void ff_write_header(ff_buffer *out, const ff_reply_desc *desc, const ff_finished_view *view,
                     const ff_encoded_planes *planes);
// One item of a header's `picks`.
void ff_write_pick(ff_json_writer *json, const char *key, const ff_pick_report *pick);
