// Renders a request as a stream of frames, and picks up where it was if the stream breaks off.
#pragma once

#include "clients/cli/remote/remote.h"
#include "protocol/view.h"

// It lasts for the call that gets it.
typedef struct {
    size_t view; // its index in the whole request, whatever the header says
    uint32_t width, height;
    const cJSON *header;
    ff_bytes planes[FF_OUTPUT_COUNT]; // NULL data where the frame has none
} ff_received_frame;

typedef bool ff_frame_sink(void *context, const ff_received_frame *frame, ff_error *error);

// `sink` gets each view once, in order, with a plane for each of its outputs; a video comes with
// its last view. After a busy reply or a lost connection only the views that are still missing are
// asked for, unless a video needs them all.
bool ff_render_frames(ff_remote *remote, const cJSON *request, ff_frame_sink *sink, void *context,
                      ff_error *error);

// The samples of a plane that was asked for as raw; NULL if it has another size.
const void *ff_raw_samples(const ff_received_frame *frame, ff_output output, ff_error *error);

// Whether that view's colour is a video. `view` may be NULL.
bool ff_asks_for_video(const cJSON *request, const cJSON *view);

// FF_OUTPUT_COUNT if no output has that name.
ff_output ff_output_named(const char *name);
// `subject` may be NULL.
void ff_show_frame_warnings(const ff_received_frame *frame, const char *subject);
