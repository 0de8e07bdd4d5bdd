// Replica's PTex folders: a mesh of quads, each with its own tile of texels.
//
// Each tile is copied into a new atlas with a one-texel gutter taken from its neighbours, so that
// plain bilinear filtering crosses faces and the model is an ordinary unlit mesh.
#pragma once

#include "server/importer/formats/ply/ply.h"

// Finds textures/parameters.json if `import->file` is the mesh.ply beside that folder. Otherwise
// `parameters->path` is NULL.
bool ff_ptex_find(ff_import *import, ff_file *parameters);

bool ff_ptex_read(ff_import *import, const ff_ply *ply, ff_file parameters);
