// A prepared stage with the cluster tree of each batch's mesh.
#pragma once

#include "renderer/cpu/raster/cluster_tree.h"
#include "renderer/prepare/prepared.h"

// Starts as {0}.
typedef struct {
    ff_prepared prepared;
    FF_ARRAY(const ff_cluster_tree *) trees; // of the batches
    ff_map trees_by_mesh;
} ff_geometry;

// False if there is no memory.
bool ff_geometry_update(ff_geometry *geometry, const ff_stage *stage);
void ff_geometry_forget(ff_geometry *geometry, const void *mesh_or_texture);
void ff_geometry_free(ff_geometry *geometry);
