// One model in its scene, ready for any of its frames to be asked for.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Starts as {0}; free `trees`.
typedef struct {
    ff_trees trees;
    const cJSON *request; // without views
    const cJSON *nodes;   // the model's, by its name; or NULL
    const cJSON *source;  // the asset, and how it was fitted, for the report
    ff_sequence sequence;
} ff_model_stage;

// A model's node with the script's `fields` over it, and what the report says of its source.
const cJSON *ff_make_model_node(ff_trees *trees, const ff_plan *plan, const ff_model *model,
                                const cJSON *description, const cJSON *fields, const cJSON **source,
                                ff_error *error);

// Needs no daemon. `description` is the asset's, or NULL if the plan has no model.
bool ff_stage_model(const ff_plan *plan, const ff_model *model, const cJSON *description,
                    ff_model_stage *stage, ff_error *error);
// The request for those frames; NULL on failure.
const cJSON *ff_stage_request(ff_trees *trees, const ff_plan *plan, const ff_model_stage *stage,
                              const ff_frame_setup *setups, size_t count, ff_error *error);
