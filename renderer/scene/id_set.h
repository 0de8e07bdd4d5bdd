// Gathers object ids into a sorted list without repeats.
#pragma once

#include "protocol/pack.h"

// Starts as {0}. Failure is sticky.
typedef struct {
    FF_ARRAY(uint32_t) ids;
    bool failed;
} ff_id_set;

void ff_id_set_add(ff_id_set *set, uint32_t id);
void ff_id_set_add_list(ff_id_set *set, ff_uint32s ids);
// Adds the ids of a mesh's own elements or vertices, if it has any.
void ff_id_set_add_mesh(ff_id_set *set, const ff_mesh *mesh);
// Puts the ids in `arena` and frees the set. False if memory ran out at any step.
bool ff_id_set_finish(ff_id_set *set, ff_arena *arena, ff_uint32s *ids);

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
