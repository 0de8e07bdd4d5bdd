// The stage's ambient light and environment, from the scene's settings.
#pragma once

#include "renderer/scene/library.h"
#include "renderer/scene/stage.h"

// Sets `ambient`, `environment` and `z_up`. `held` is replaced by the resource that keeps the
// environment's textures alive.
bool ff_surroundings_apply(ff_stage *stage, const ff_settings *settings, ff_library *library,
                           ff_resource **held, ff_error *error);
