// What a worker uses: scenes that change entry by entry, and views of them. One thread.
#pragma once

#include "protocol/pose_table.h"
#include "renderer/backend.h"
#include "renderer/views/frame.h"

typedef struct ff_renderer ff_renderer;
typedef struct ff_world ff_world;

typedef struct {
    ff_backend *backend;     // the caller's; it must outlast the renderer
    const char *pack_folder; // holds files named by ff_recipe_name
    uint64_t memory_budget;  // bytes of packs, layouts and hierarchies; also bounds a tile
    // How many threads may cast rays just now, the caller's included. NULL: one.
    uint32_t (*threads)(void *context);
    void *context;
    ff_backend *tracer;   // a cpu back end for traced colour; NULL if `backend` is one
    uint64_t view_memory; // the daemon's budget for all views in flight
} ff_renderer_desc;

bool ff_renderer_create(const ff_renderer_desc *desc, ff_renderer **renderer, ff_error *error);
// Destroy its worlds first.
void ff_renderer_destroy(ff_renderer **renderer);
ff_backend_status ff_renderer_describe(const ff_renderer *renderer);
// Frees every pack that no world uses and whose file is gone. No frame may be unfinished.
void ff_renderer_drop_deleted(ff_renderer *renderer);

// A new world is the scene {}. NULL if there is no memory.
ff_world *ff_renderer_create_world(ff_renderer *renderer);
void ff_world_destroy(ff_world **world);
// Adds or replaces an entry and takes it over, even on failure. Changes may come in any order:
// references need to hold only when a view is drawn. No frame of this world may be unfinished.
bool ff_world_put(ff_world *world, ff_entry *entry, ff_error *error);
void ff_world_remove(ff_world *world, ff_entry_kind kind, const char *name);

// These place nodes for a while, and frames may be unfinished meanwhile. One of the first two comes
// first. Its argument is borrowed, and the world takes no entries, until the nodes are put back.
bool ff_world_move(ff_world *world, const ff_node_moves *moves, ff_error *error);
bool ff_world_bind(ff_world *world, const ff_pose_table *table, ff_error *error);
void ff_world_take_row(ff_world *world, uint32_t row);
void ff_world_put_back(ff_world *world);

// Starts a view. A failure, such as a camera on a node that is not there, spoils this frame only.
bool ff_renderer_draw(ff_renderer *renderer, ff_world *world, const ff_view *view, ff_frame *frame,
                      ff_error *error);
// Completes every frame that was started. On a GPU, start several before calling it.
bool ff_renderer_finish(ff_renderer *renderer, ff_error *error);

// Notes where everything is in this world and view, for the `flow` of the next ff_renderer_draw
// alone. Only `arena` and `missing` of the frame are used.
bool ff_renderer_set_flow_target(ff_renderer *renderer, ff_world *world, const ff_view *view,
                                 ff_frame *frame, ff_error *error);
