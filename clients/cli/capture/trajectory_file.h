// Reads the table of a script's `trajectory`.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Follows the reading of the scene. `base` is the script's folder, and `json` the script. Sets
// `digest` to that of the file.
bool ff_load_trajectory(ff_plan *plan, const char *base, const cJSON *json, ff_asset_id digest,
                        ff_error *error);
