// Listed views that differ in their names and outputs.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Adds the outputs of the script's views to its own. Each output has one format in a capture.
bool ff_add_view_outputs(const ff_script *script, ff_trees *trees, ff_outputs *outputs,
                         ff_error *error);

// Appends to `count` consecutive frames the later ones that their flow leads to, at most as many
// again. Returns the new count, or 0 if there is no memory.
size_t ff_add_flow_targets(const ff_plan *plan, const ff_model *model, ff_frame_setup *setups,
                           size_t count);
