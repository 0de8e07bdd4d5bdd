// A render request with every view checked. Immutable and reference-counted: any thread.
#pragma once

#include "protocol/document/scene.h"
#include "protocol/pose_table.h"
#include "protocol/view.h"

// The planes of a view that go to the client.
typedef struct {
    uint32_t outputs, camera_frame;         // an FF_BIT for each
    ff_encoding encodings[FF_OUTPUT_COUNT]; // of those outputs
} ff_delivery;

// The colour of some views, as one file or as one of a stream's views. Only the last of them
// delivers a file.
typedef struct {
    ff_encoding encoding;
    uint32_t width, height;
    uint32_t frames, last_view;
} ff_video;

typedef struct {
    size_t view_count;       // at least 1
    const char *tag;         // JSON text, or NULL
    double timeout;          // seconds a view; 0: the daemon's default
    uint32_t traced_samples; // a pixel; 0 unless some view has traced colour
    uint32_t window;         // of a stream
    const char *scene_name;  // NULL for an inline scene
    const ff_scene *scene;   // with the request's patch, but no view's
    size_t memory;     // about the bytes that it holds, without the scene that it names or updates
    size_t own_memory; // the same without any scene
    const ff_scene *draft; // what a stream keeps of its patches; or NULL
    // Of a batch; else NULL. Its views are the `row_views` of the first row, then of the next.
    const ff_pose_table *table;
    size_t row_views;   // those that the request lists
    size_t plane_count; // that those deliver
    FF_LIST(ff_video) videos;
} ff_request;

// All that return a request return a new reference, or NULL with a pointer into `json` or
// `update`. They keep nothing of their arguments.
ff_request *ff_request_parse(const cJSON *json, const ff_sources *sources, ff_error *error);
// A batch: `json` is a BatchRequest, and `numbers` are its table's.
ff_request *ff_request_parse_batch(const cJSON *json, ff_bytes numbers, const ff_sources *sources,
                                   ff_error *error);

// Both accept NULL. Releasing clears the pointer.
ff_request *ff_request_retain(const ff_request *request);
void ff_request_release(ff_request **request);

// Whether every plane is delivered as it is drawn.
bool ff_request_is_raw(const ff_request *request);

// One view, as a block for free() that must not outlive the request. NULL only for lack of memory.
// Its `outputs` are the planes to render, which may be more than those to deliver.
ff_view *ff_request_view(const ff_request *request, size_t index, ff_error *error);
// Both last as long as the request. The name may be NULL.
const ff_delivery *ff_request_delivery(const ff_request *request, size_t index);
const char *ff_request_view_name(const ff_request *request, size_t index);
// The one among `videos` that has that view's colour, or NULL.
const ff_video *ff_request_video(const ff_request *request, size_t index);
// The view to which that one's flow leads: the next picture of the same name. 0 if there is none.
size_t ff_request_next_view(const ff_request *request, size_t index);
// If all that a view's patch does is to place nodes, it is this record of ff_node_moves, and counts
// as no patch below. Else this is empty. It lasts as long as the request.
ff_bytes ff_request_moves(const ff_request *request, size_t index);
// A new reference to the scene of that view. This is the request's own unless the view has a
// patch, which is then applied again. NULL only for lack of memory.
ff_scene *ff_request_scene(const ff_request *request, size_t index, ff_error *error);
// About the length of that view's patch as JSON: a measure of the work in applying it. 0 if none.
size_t ff_request_patch_size(const ff_request *request, size_t index);
// What the request's patch and that view's have to be warned of. The texts last as long as the
// request. Returns their number.
enum { FF_MOST_REQUEST_WARNINGS = 2 * FF_MOST_PATCH_WARNINGS };
size_t ff_request_warnings(const ff_request *request, size_t index,
                           const char *warnings[FF_MOST_REQUEST_WARNINGS]);

// The parameters of stream.start: a request that may have `window`, and that can be changed.
ff_request *ff_request_parse_stream(const cJSON *json, const ff_sources *sources, ff_error *error);
// The stream's request after stream.update, whose `stream` member is ignored. It calls
// `find_scene` only if the update names a scene.
ff_request *ff_request_update(const ff_request *stream, const cJSON *update,
                              const ff_sources *sources, ff_error *error);
// The stream's request, with all its patches so far, on another revision of its stored scene.
ff_request *ff_request_rebase(const ff_request *stream, const ff_scene *stored,
                              const ff_sources *sources, ff_error *error);
// That view of a stream as it was written, for as long as the request lasts; NULL if it lists none.
const cJSON *ff_request_written_view(const ff_request *stream, size_t index);

// Whether its reply needs no zip: it has one view with one output, or only a video of all views.
static inline bool ff_request_is_one_file(const ff_request *request) {
    return request->plane_count == 1 &&
           (request->view_count == 1 ||
            (request->videos.count == 1 && request->videos.items->frames == request->view_count));
}
