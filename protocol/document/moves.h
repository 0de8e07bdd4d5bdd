// A patch that only places nodes which the scene has. It needs no scene of its own.
#pragma once

#include "protocol/document/scene.h"
#include "protocol/pose_table.h"

// False for any other patch, and for a faulty one: apply that to learn its fault. The moves lie in
// the arena and in the patch.
bool ff_patch_as_moves(const ff_scene *scene, const cJSON *patch, ff_arena *arena,
                       ff_node_moves *moves);
