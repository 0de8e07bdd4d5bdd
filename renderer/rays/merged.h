// A stage's triangles in one hierarchy, each moved to its place. Rays go through that faster than
// through instances, but it is built anew whenever anything moves.
#pragma once

#include "renderer/rays/embree.h"
#include "renderer/scene/stage.h"

// Whether the copies of its meshes are few enough.
bool ff_stage_can_be_merged(const ff_stage *stage);

// Adds a geometry to `scene`, with its vertices through `transform`. Errors are left with Embree.
void ff_merge_mesh(const ff_embree *embree, RTCScene scene, unsigned id, const ff_mesh *mesh,
                   const float transform[3][4]);
