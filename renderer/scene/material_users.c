#include "renderer/scene/material_users.h"

#include <stdlib.h>

void ff_material_users_free(ff_map *index) {
    size_t cursor = 0;
    for (ff_material_users *users; (users = ff_map_next(index, &cursor));) {
        free(users->items);
        free(users);
    }
    ff_map_free(index);
}

// The name, or NULL, of a part's material, and after the parts of the node's own.
static const char *material_name(const ff_node *node, size_t index) {
    return index < node->parts.count ? node->parts.items[index].material.name : node->material.name;
}

static bool add_user(ff_map *index, const char *material, void *user) {
    ff_material_users *users = ff_map_get(index, FF_KEY(material));
    if (!users) {
        users = calloc(1, sizeof *users);
        if (!users || !ff_map_put(index, FF_KEY(material), users)) {
            free(users);
            return false;
        }
    }
    void **place = ff_array_push(users);
    if (place) {
        *place = user;
    }
    return place != NULL;
}

bool ff_material_users_add(ff_map *index, const ff_node *node, void *user) {
    for (size_t at = 0; at <= node->parts.count; at++) {
        const char *material = material_name(node, at);
        if (material && !add_user(index, material, user)) {
            return false;
        }
    }
    return true;
}

bool ff_names_same_materials(const ff_node *first, const ff_node *second) {
    bool same = first->parts.count == second->parts.count;
    for (size_t index = 0; same && index <= first->parts.count; index++) {
        const char *names[] = {material_name(first, index), material_name(second, index)};
        same = names[0] && names[1] ? strcmp(names[0], names[1]) == 0 : names[0] == names[1];
    }
    return same;
}
