// The ids that a mesh gives to its own elements.
#pragma once

#include "protocol/ids/set.h"
#include "protocol/pack.h"

// Adds the ids of a mesh's own elements or vertices, if it has any.
void ff_id_set_add_mesh(ff_id_set *set, const ff_mesh *mesh);

// The vertices of a triangle, line or point.
static inline const uint32_t *ff_mesh_element(const ff_mesh *mesh, uint32_t element) {
    return &mesh->indices[(size_t)element * ff_topology_corners(mesh->topology)];
}

static inline uint32_t ff_mesh_element_count(const ff_mesh *mesh) {
    return mesh->index_count / ff_topology_corners(mesh->topology);
}

static inline bool ff_mesh_has_ids(const ff_mesh *mesh) {
    return mesh->element_ids || mesh->ids;
}

// The id that the mesh itself gives to a triangle, line or point. It must have ids.
static inline uint32_t ff_mesh_id(const ff_mesh *mesh, uint32_t element) {
    return mesh->element_ids ? mesh->element_ids[element]
                             : mesh->ids[*ff_mesh_element(mesh, element)];
}
