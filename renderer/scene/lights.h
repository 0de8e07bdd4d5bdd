// Turns a scene's lights, and its models' own, into the stage's.
#pragma once

#include "renderer/scene/layout.h"

typedef FF_ARRAY(ff_stage_light) ff_stage_lights;

// Replaces the list: the scene's lights by name, then the models' by node.
bool ff_lights_gather(ff_stage_lights *gathered, const ff_entry_list *entries,
                      const ff_layout *layout, bool z_up, const ff_viewer *viewer, ff_error *error);

// Whether the gathered lights depend on the viewer.
bool ff_lights_follow_camera(const ff_entry_list *entries, const ff_layout *layout);
