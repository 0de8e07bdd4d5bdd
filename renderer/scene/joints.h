// From a node's `joints` to the motion of each of its model's joints.
#pragma once

#include "protocol/pack.h"

// How far each joint is from its place at rest, in `arena`. Fails if `node` names a joint that the
// model lacks.
const double *ff_joint_travels(const ff_pack *model, const ff_node *node, ff_arena *arena,
                               ff_error *error);
