#include "renderer/scene/id_set.h"

void ff_id_set_add_mesh(ff_id_set *set, const ff_mesh *mesh) {
    uint32_t count = ff_mesh_has_ids(mesh) ? ff_mesh_element_count(mesh) : 0;
    for (uint32_t element = 0; element < count; element++) {
        ff_id_set_add(set, ff_mesh_id(mesh, element));
    }
}
