// BOP's models/ folder: each class's mesh in millimetres, in the frame that its poses are of.
#pragma once

#include "clients/cli/capture/products/parts.h"

// From that frame to the camera's, in metres. `nodes` are an origin's. False if it is mirrored.
bool ff_find_bop_pose(const ff_plan *plan, const cJSON *nodes, const cJSON *object,
                      ff_affine *pose);

// What a frame's note must have as "shapes" for ff_write_bop_models.
const cJSON *ff_note_bop_shapes(ff_shot *shot);
bool ff_write_bop_models(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                         ff_error *error);
