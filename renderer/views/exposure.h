// What flat and curved lenses are given to draw, and what they keep.
#pragma once

#include "renderer/cpu/threads/threads.h"
#include "renderer/rays/scene.h"
#include "renderer/views/chart.h"
#include "renderer/views/sight.h"
#include "renderer/views/tiles.h"

// What lasts from one exposure to the next.
typedef struct {
    ff_tiler tiler;
    ff_chart chart; // of the latest curved lens
    ff_buffer face_memory;
    ff_ray_scene rays;
    ff_threads *threads;
    uint32_t (*thread_limit)(void *context); // as ff_renderer_desc has them
    void *context;
} ff_workspace;

typedef struct {
    const ff_stage *stage;
    const ff_effects *effects;
    const ff_sight *sight;
    ff_framebuffer framebuffer; // of the whole target
    ff_shot_stats *stats;
} ff_exposure;

// Calls `task` for each index below `count`, on as many threads as may work just now. It leaves
// the rest undone once the view is abandoned.
void ff_workspace_run(const ff_workspace *workspace, size_t count, ff_task *task, void *context);
void ff_workspace_free(ff_workspace *workspace);
