// The built-in shapes, centred on the origin, with normals and texture coordinates.
#pragma once

#include "protocol/pack.h"

// The mesh's arrays live in `arena`.
bool ff_shape_build(ff_shape shape, ff_arena *arena, ff_mesh *mesh, ff_error *error);
