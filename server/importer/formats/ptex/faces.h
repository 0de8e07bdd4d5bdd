// Which quads make up each sub-mesh, and which of them are neighbours.
#pragma once

#include "server/importer/formats/ply/ply.h"

enum { FF_QUAD = 4 };

// Sub-mesh n is `faces` from `starts[n]` up to `starts[n + 1]`, in the order of its atlas's tiles.
typedef struct {
    size_t count;
    size_t *starts;
    uint32_t *faces;
} ff_sub_meshes;

// `ply` holds only quads. The import owns the arrays.
bool ff_ptex_split(ff_import *import, const ff_ply *ply, double split_size, ff_sub_meshes *parts);

typedef struct {
    uint32_t face;     // its place in the sub-mesh, or FF_NO_INDEX
    uint32_t rotation; // quarter turns
} ff_neighbour;

// Four a face; edge e joins corners e and e + 1. Release with free. NULL if there is no memory.
ff_neighbour *ff_ptex_neighbours(const ff_ply *ply, const uint32_t *faces, size_t count);
