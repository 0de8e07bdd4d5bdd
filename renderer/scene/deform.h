// Applies morph targets and skins on the CPU.
#pragma once

#include "protocol/pack.h"

typedef struct {
    ff_floats weights;         // of the morph targets; those that are left out are 0
    FF_LIST(ff_affine) joints; // from the mesh's space to the model's; none: not skinned
} ff_deformation;

bool ff_deformation_changes(const ff_deformation *deformation, const ff_mesh *mesh);

// `deformed` shares the arrays of `mesh` that do not change; the others live in `arena`.
bool ff_mesh_deform(const ff_mesh *mesh, const ff_deformation *deformation, ff_arena *arena,
                    ff_mesh *deformed, ff_error *error);
