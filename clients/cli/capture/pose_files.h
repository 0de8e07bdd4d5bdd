// Finds and reads the files that a script's `poses` names.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Fills the plan's poses, and settles what the script leaves to the format. `digest` becomes that
// of all that was read.
bool ff_load_poses(ff_plan *plan, const char *base, ff_asset_id digest, ff_error *error);
