// One model in its scene, ready for any of its frames to be asked for.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Starts as {0}; free `trees`.
typedef struct {
    ff_trees trees;
    const cJSON *request; // without views
    const cJSON *source;  // the asset, and how it was fitted, for the report
    ff_sequence sequence;
} ff_model_stage;

// Needs no daemon. `description` is the asset's, or NULL if the plan has no model.
bool ff_stage_model(const ff_plan *plan, const ff_model *model, const cJSON *description,
                    ff_model_stage *stage, ff_error *error);
// The request for `count` frames from `first`.
const cJSON *ff_stage_request(ff_trees *trees, const ff_model_stage *stage, size_t first,
                              size_t count);
