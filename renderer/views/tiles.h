// Draws a shot of any size: in one piece if the device and the memory budget allow, else in tiles.
#pragma once

#include "renderer/views/framebuffer.h"

// Release `memory` with ff_buffer_free.
typedef struct {
    ff_backend *backend;
    uint64_t most_pixels; // in one shot
    uint64_t view_memory; // the daemon's budget for all views in flight
    ff_buffer memory;
    ff_backend *tracer; // draws traced colour; it may be `backend`
} ff_tiler;

ff_tiler ff_tiler_of(ff_backend *backend, uint64_t memory_budget, uint64_t view_memory);

// As the back end's `draw`, but into `framebuffer` rather than the shot's layers. The shot has
// `stats`.
bool ff_tiler_draw(ff_tiler *tiler, const ff_shot *shot, const ff_framebuffer *framebuffer,
                   ff_error *error);

// Completes every shot that was started.
bool ff_tiler_finish(const ff_tiler *tiler, ff_error *error);

// Steps through an area in squares, by rows. `tile` starts as {0}; false after the last.
bool ff_next_tile(ff_rect area, int32_t side, ff_rect *tile);
