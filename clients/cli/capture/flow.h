// Flow leads to a camera's next frame, which must be in the same request.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Appends to `count` consecutive frames the later ones that their flow leads to, at most as many
// again. Returns the new count, or 0 if there is no memory.
size_t ff_add_flow_targets(const ff_plan *plan, const ff_model *model, ff_frame_setup *setups,
                           size_t count);
