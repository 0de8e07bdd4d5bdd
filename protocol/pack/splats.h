// Where a mesh's Gaussian splats lie.
#pragma once

#include "protocol/pack.h"

// A box of level 0 is around all that shows of eight splats, and one of each further level is
// around eight of the level before. The last level has one box, and is not level 0.
enum { FF_SPLAT_BRANCH_BITS = 3, FF_SPLAT_BRANCHES = 1 << FF_SPLAT_BRANCH_BITS };
enum { FF_MOST_SPLAT_LEVELS = 11 };
typedef struct {
    uint32_t levels;
    uint32_t starts[FF_MOST_SPLAT_LEVELS + 1]; // of each level's boxes, and their end
} ff_splat_tree;

ff_splat_tree ff_splat_tree_of(uint32_t splat_count);

// Around all that shows of them, once they are moved so.
ff_box ff_whole_splat_bounds(const ff_mesh *mesh, const ff_affine *transform);

// The columns are a splat's axes, of unit length, and its centre.
ff_affine ff_splat_frame(const ff_mesh *mesh, uint32_t index);

// ff_mesh_prepare's work for splats. The mesh's bounds leave out those that lie far from the rest,
// as a scan's sky and its stray splats do. False if there is no memory.
bool ff_splats_prepare(ff_mesh *mesh, ff_arena *arena);
