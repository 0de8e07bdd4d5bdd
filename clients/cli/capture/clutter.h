// The models of a script's clutter, which every frame may need.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/remote/remote.h"

// Uploads them, completes the plan's `clutter`, and checks that the area can hold them.
bool ff_prepare_clutter(ff_remote *remote, ff_plan *plan, ff_error *error);
// All that the frames take from them.
const cJSON *ff_describe_clutter(ff_trees *trees, const ff_plan *plan);
