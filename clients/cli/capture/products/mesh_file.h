// A mesh as bop_toolkit reads and describes it.
#pragma once

#include "clients/cli/remote/meshes.h"

// A binary PLY with normals and colours.
bool ff_encode_mesh(const ff_object_mesh *mesh, ff_buffer *file, ff_error *error);
// Its entry in models_info.json: its box, and the greatest distance between two of its vertices.
const cJSON *ff_measure_mesh(ff_trees *trees, const ff_object_mesh *mesh);
