// A mesh's clusters under a hierarchy of boxes, a vector of them at a time. Points and lines are
// cut into clusters here, in the order of their indices.
#pragma once

#include "protocol/pack.h"
#include "renderer/cpu/lanes/vectors.h"

enum { FF_CLUSTER_LEVELS = 16 };

typedef struct {
    vectors centre, half;
} ff_boxes;

// As in ff_cluster.
typedef struct {
    vectors apex, axis;
    floats cutoff;
} ff_cones;

// Level 0 has a box for each cluster. Box n of a level is around vector n of the level below, and
// the last level is one vector.
typedef struct {
    uint32_t level_count;
    uint32_t counts[FF_CLUSTER_LEVELS]; // of boxes
    ff_boxes *levels[FF_CLUSTER_LEVELS];
    ff_cones *cones; // beside level 0; NULL unless the mesh is of triangles
} ff_cluster_tree;

// One block for free(); NULL if there is no memory. The mesh is not empty.
ff_cluster_tree *ff_cluster_tree_create(const ff_mesh *mesh);

// The first of a cluster's triangles, lines or points.
static inline uint32_t ff_cluster_start(const ff_mesh *mesh, uint32_t cluster) {
    return mesh->topology == FF_TRIANGLES ? mesh->clusters.items[cluster].first_triangle
                                          : cluster * FF_CLUSTER_TRIANGLES;
}

static inline uint32_t ff_cluster_size(const ff_mesh *mesh, uint32_t cluster) {
    uint32_t elements = mesh->index_count / ff_topology_corners(mesh->topology);
    return mesh->topology == FF_TRIANGLES
               ? mesh->clusters.items[cluster].triangle_count
               : FF_MIN(elements - cluster * FF_CLUSTER_TRIANGLES, (uint32_t)FF_CLUSTER_TRIANGLES);
}
