// Turns finished views into the pieces of a file, a zip or a stream of frames.
#pragma once

#include "protocol/codec/encode/encode.h"
#include "protocol/codec/video/live.h"
#include "protocol/document/request.h"
#include "server/reply/piece.h"
#include "server/reply/zip.h"

// Borrowed for as long as the reply is being built.
typedef struct {
    const ff_request *request;
    ff_reply_form form;
    const char *members;  // JSON for each header, or NULL
    const char *revision; // or NULL
} ff_reply_desc;

// A view's colour, where that is video. The queue encodes it, since it depends on earlier views.
typedef struct {
    ff_bytes content;
    bool is_mapped;      // it is a whole file
    ff_live_frame frame; // else
    double seconds;
} ff_video_plane;

// Borrowed for as long as its part lasts.
typedef struct {
    uint32_t index;
    const ff_view *view;
    const ff_report *report;
    const void *planes[FF_OUTPUT_COUNT]; // of the view's outputs
    const uint64_t *lent_offsets; // by output, if the planes are in the client's memory instead
    ff_video_plane video;
} ff_finished_view;

// At most: for each output a zip header, an npy header and the content; then the JSON's two.
enum { FF_PART_BUFFERS = 3 * FF_OUTPUT_COUNT + 2 };

// A piece with the memory behind it. Starts as {0}, and must not move once it is built.
typedef struct {
    ff_piece piece;
    uv_buf_t buffers[FF_PART_BUFFERS];
    ff_buffer encoded[FF_OUTPUT_COUNT];
    ff_buffer header;
    ff_buffer zip_headers;
    ff_buffer stack_buffers, cameras; // of a batch, whose pieces need more than `buffers`
    ff_report report;                 // the worker's, if the request adds warnings to it
    ff_buffer warnings;               // that report's list
    char warning[FF_ENCODE_WARNING_SIZE];
    ff_zip_entry entries[FF_OUTPUT_COUNT + 1];
    size_t entry_count;
} ff_reply_part;

// Whether building the part takes so little time that the loop may do it.
bool ff_reply_is_quick(const ff_reply_desc *desc, const ff_finished_view *view);
// Any thread, with views in any order. Raw and npy planes are pointed to, not copied. The piece has
// no buffers if the view adds nothing to the reply but a frame of its video.
bool ff_reply_build(const ff_reply_desc *desc, const ff_finished_view *view, ff_reply_part *part,
                    ff_error *error);
// The heap memory that it holds.
size_t ff_reply_part_size(const ff_reply_part *part);
void ff_reply_part_free(ff_reply_part *part);

// What a zip must remember for its directory: eight bytes an entry. Starts as {0}.
typedef struct {
    FF_ARRAY(ff_zip_entry) entries;
    ff_zip_directory directory;
    uint32_t view, output; // from which the directory goes on
} ff_reply_index;

// Call it for each view's part, in order. False if there is no memory.
bool ff_reply_index_add(ff_reply_index *index, const ff_reply_part *part);
// After a last view whose piece was not the last: builds the next piece, until one is.
bool ff_reply_build_directory(const ff_reply_desc *desc, ff_reply_index *index, ff_reply_part *part,
                              ff_error *error);
void ff_reply_index_free(ff_reply_index *index);
