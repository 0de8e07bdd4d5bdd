// A scene that changes entry by entry, and the stage that it makes. No GL. One thread.
#pragma once

#include "protocol/view.h"
#include "renderer/scene/layout.h"

typedef struct ff_live_scene ff_live_scene;

// The scene {}. NULL if there is no memory. The library outlives it.
ff_live_scene *ff_live_scene_create(ff_library *library);
void ff_live_scene_destroy(ff_live_scene **scene);
// Takes the entry over, even on failure.
bool ff_live_scene_put(ff_live_scene *scene, ff_entry *entry, ff_error *error);
void ff_live_scene_remove(ff_live_scene *scene, ff_entry_kind kind, const char *name);
// For ff_graph_move and ff_graph_set_joints, which the next update follows.
ff_graph *ff_live_scene_edit(ff_live_scene *scene);
// Lets go of all that it holds in the library, until its next update.
void ff_live_scene_unload(ff_live_scene *scene);

// Catches up with the changes, for a view's groups and background. What follows may be called
// after this has succeeded, and its results last until the next change or update.
bool ff_live_scene_update(ff_live_scene *scene, const ff_view *view, ff_error *error);

const ff_graph *ff_live_scene_graph(const ff_live_scene *scene);
// The entries of its named materials, by name.
const ff_map *ff_live_scene_materials(const ff_live_scene *scene);
const ff_layout *ff_live_scene_layout(const ff_live_scene *scene);
bool ff_live_scene_is_z_up(const ff_live_scene *scene);
ff_names ff_live_scene_environment_warnings(const ff_live_scene *scene);
// Around the visible 3D nodes, whatever the camera.
ff_box ff_live_scene_bounds(const ff_live_scene *scene);
// Of the sphere around them, about the centre of that box; 0 if there are none.
double ff_live_scene_radius(ff_live_scene *scene);

// Valid until the next call. NULL on failure.
const ff_stage *ff_live_scene_stage(ff_live_scene *scene, const ff_viewer *viewer, ff_error *error);
