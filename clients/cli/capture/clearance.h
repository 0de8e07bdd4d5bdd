// Keeps random cameras clear of surfaces.
#pragma once

#include "clients/cli/capture/stage.h"
#include "clients/cli/remote/remote.h"

// Sets each frame's `attempt` to its first pose that has the script's `clearance`, if it has any.
bool ff_keep_clear(ff_remote *remote, const ff_model_stage *stage, ff_frame_setup *setups,
                   size_t count, ff_error *error);
