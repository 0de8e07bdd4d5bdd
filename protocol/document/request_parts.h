// The inside of a request, for this folder's files.
#pragma once

#include "protocol/document/request.h"
#include "protocol/document/strays.h"
#include "protocol/document/tables.h"

// Where a view lies in `packed`: its record, then its patch if it has one.
typedef struct {
    size_t start, patch_start;
    const ff_delivery *delivery;
    const char *name;
    uint32_t next;        // as ff_request_next_view gives it
    uint32_t video;       // its place among the videos, from 1; or 0
    ff_stray_list strays; // of its own patch
    bool only_moves;      // its patch is a record of ff_node_moves, and not text
    bool shares_insets;   // it has those of `inset_holder`
} ff_view_place;

typedef struct {
    ff_request summary;
    atomic_uint references;
    ff_scene *scene;
    ff_arena arena; // the texts and lists here and in `summary`
    ff_names groups;
    FF_LIST(ff_pixel) picks;
    ff_view *inset_holder; // has the request's insets, which each view's record would repeat
    ff_stray_list strays;  // of the request's patch, or of a stream's patches so far
    ff_buffer packed;
    size_t bytes_of_views; // of their names and deliveries
    ff_view_place *places; // one a view, and one for the end
    FF_ARRAY(ff_video) videos;
    ff_pose_table *table; // a batch's; its numbers are in the arena

    // Streams only.
    cJSON *json;        // the request, with no patch and with an inline scene emptied
    ff_scene *base;     // the scene before any patch
    ff_scene *settings; // a draft of what the patches have set and not removed since; or NULL
} ff_request_parts;

// One reading of a request. Start with ff_reading_start and end with ff_reading_free.
typedef struct {
    ff_check check;
    ff_reader reader; // its arena is the check's
    ff_request_outline outline;
    ff_strays strays; // that the scene may have
    bool is_stream;
} ff_reading;

void ff_reading_start(ff_reading *reading, const ff_sources *sources, ff_error *error);
void ff_reading_free(ff_reading *reading);

// Each of these returns a new reference or NULL, with the error's pointer relative to the request.
// The stored scene that `json` names, or the inline scene that it is.
ff_scene *ff_reading_scene(ff_reading *reading, const cJSON *json);
// With the request's patch, if it has one. `scene` may be NULL after a failure.
ff_scene *ff_reading_patch(ff_reading *reading, const ff_scene *scene);
// Checks the outline's views against the scene, which may be NULL after a failure.
ff_request_parts *ff_reading_finish(ff_reading *reading, const ff_scene *scene);

// Checks each view and adds it to `request`, whose scene is set. The scene gets the
// automatic ids that all the views agree on.
bool ff_pack_views(ff_reading *reading, ff_request_parts *request);
