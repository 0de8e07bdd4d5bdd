// Embree's hierarchies of triangles, each over a list of meshes that share one space. They are kept
// from view to view.
#pragma once

#include "protocol/base/map.h"
#include "protocol/pack.h"
#include "renderer/rays/embree.h"

typedef struct ff_hierarchy ff_hierarchy;

// Starts as {0}.
typedef struct {
    ff_map by_meshes;
    ff_map members; // by a mesh's address, the first of its places in hierarchies
    uint64_t round;
    size_t triangles, used_triangles; // in all, and in those of this round
} ff_hierarchies;

// A mesh's place in the list is its geometry's id. NULL on failure.
RTCScene ff_hierarchies_obtain(ff_hierarchies *all, const ff_embree *embree,
                               const ff_mesh *const *meshes, size_t count, ff_error *error);
// Ends a round. If the hierarchies that it did not obtain are too large, they are dropped.
void ff_hierarchies_trim(ff_hierarchies *all, const ff_embree *embree);
// Drops those that hold the mesh. False if there were none.
bool ff_hierarchies_forget(ff_hierarchies *all, const ff_embree *embree, const void *mesh);
void ff_hierarchies_free(ff_hierarchies *all, const ff_embree *embree);
