// An index from each named material to whatever uses it.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/base/map.h"
#include "protocol/scene.h"

// The index's values.
typedef FF_ARRAY(void *) ff_material_users;

// Lists `user` under each material that the node names. False if there is no memory.
bool ff_material_users_add(ff_map *index, const ff_node *node, void *user);
void ff_material_users_free(ff_map *index);

bool ff_names_same_materials(const ff_node *first, const ff_node *second);
