// One view on its way from a scene to a frame. The back end draws into the frame's own planes
// wherever a layer is an output or can be turned into one in place.
#pragma once

#include "renderer/views/exposure.h"
#include "renderer/views/flow.h"
#include "renderer/views/frame.h"
#include "renderer/views/large_triangles.h"

typedef struct ff_take {
    ff_workspace *workspace;
    ff_live_scene *scene;
    const ff_view *view;
    ff_frame *frame;
    const ff_future *future;

    const ff_sight *sights;
    ff_framebuffer framebuffer;
    // Nodes may move before a take is complete, so it keeps these from when it was drawn.
    uint64_t revision; // of the layout
    ff_broad_items broad;
    ff_pick_report *picks;
    ff_shot_stats stats;
    bool seen;         // something of the scene shows
    size_t name_bytes; // that the report has copied
} ff_take;

// Replaces a name of the scene's, or NULL, with a copy for the report. Each object and each pick
// repeats one, so a small request could ask for any amount: there is a limit.
bool ff_take_keep_name(ff_take *take, const char **name, ff_error *error);
