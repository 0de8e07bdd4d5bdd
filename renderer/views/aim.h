// From a view's cameras to their sights.
#pragma once

#include "renderer/views/sight.h"

// One for the view's camera, then one for each inset, in `arena`. The scene is up to date.
ff_sight *ff_sights_resolve(const ff_view *view, ff_live_scene *scene, ff_arena *arena,
                            ff_error *error);
