#include "renderer/cpu/raster/geometry.h"

#include <stdlib.h>

static const ff_cluster_tree *find_tree(ff_map *trees, const ff_mesh *mesh) {
    ff_cluster_tree *tree = ff_map_get(trees, &mesh, sizeof mesh);
    if (tree) {
        return tree;
    }
    tree = ff_cluster_tree_create(mesh);
    if (tree && !ff_map_put(trees, &mesh, sizeof mesh, tree)) {
        free(tree);
        return NULL;
    }
    return tree;
}

bool ff_geometry_update(ff_geometry *geometry, const ff_stage *stage) {
    const uint64_t sortings = geometry->prepared.sortings;
    const bool prepared = ff_prepare(&geometry->prepared, stage);
    if (geometry->prepared.sortings != sortings) {
        geometry->trees.count = 0;
    }
    const ff_batches *batches = &geometry->prepared.batches;
    if (!prepared || !ff_array_reserve(&geometry->trees, batches->batches.count)) {
        return false;
    }
    for (size_t at = geometry->trees.count; at < batches->batches.count;
         at = ++geometry->trees.count) {
        geometry->trees.items[at] =
            find_tree(&geometry->trees_by_mesh, batches->batches.items[at].key.mesh);
        if (!geometry->trees.items[at]) {
            return false;
        }
    }
    return true;
}

void ff_geometry_forget(ff_geometry *geometry, const void *mesh_or_texture) {
    ff_prepared_forget(&geometry->prepared, mesh_or_texture);
    free(ff_map_remove(&geometry->trees_by_mesh, &mesh_or_texture, sizeof mesh_or_texture));
}

void ff_geometry_free(ff_geometry *geometry) {
    size_t cursor = 0;
    for (void *tree; (tree = ff_map_next(&geometry->trees_by_mesh, &cursor));) {
        free(tree);
    }
    ff_map_free(&geometry->trees_by_mesh);
    free(geometry->trees.items);
    ff_prepared_free(&geometry->prepared);
}
