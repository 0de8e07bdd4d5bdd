// Where a model's nodes are, and how they look, under an animation and a node's `parts` and
// `joints`.
#pragma once

#include "protocol/pack.h"

typedef struct {
    ff_affine to_model;
    ff_floats weights; // of its morph targets
    // These pass down the model's hierarchy.
    bool visible;
    const char *name; // of the nearest node that has one, or NULL
    ff_maybe_uint32 id, class_id;
    uint32_t id_part;             // the model's node that gave `id`
    const ff_part *material_part; // the override whose material it wears, or NULL
} ff_posed_node;

ff_affine ff_placement_matrix(const ff_placement *placement);
// Takes what `given` has, and keeps the rest.
void ff_placement_override(ff_placement *placement, const ff_placement *given);

// One for each of the model's nodes, in `arena`. Fails if `node` names an animation, a part or a
// joint that the model lacks.
const ff_posed_node *ff_model_pose(const ff_pack *model, const ff_node *node, ff_arena *arena,
                                   ff_error *error);
