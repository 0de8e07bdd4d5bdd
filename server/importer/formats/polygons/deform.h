// Skins and morph targets for the pieces of polygons that said `deforms`. Files give both for each
// position in the list; one that is past its end is passed over.
#pragma once

#include "server/importer/formats/polygons/polygons.h"

typedef struct {
    uint32_t position, joint;
    float weight;
} ff_pull;

// A position that nothing pulls follows `rest_joint`, which is the last. Reorders `pulls`.
bool ff_pieces_add_skin(ff_import *import, ff_pieces *pieces, ff_pull *pulls, size_t count,
                        size_t rest_joint);

// Gives each piece `count` targets that move nothing.
bool ff_pieces_add_targets(ff_import *import, ff_pieces *pieces, size_t count);
// Both arrays have three offsets a position; `normals` may be NULL.
bool ff_pieces_set_target(ff_import *import, ff_pieces *pieces, size_t index,
                          const float *positions, const float *normals);
