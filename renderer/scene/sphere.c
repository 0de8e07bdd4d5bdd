#include "renderer/scene/sphere.h"

typedef struct {
    ff_vec3 centre;
    double squared; // the largest distance so far
} search;

static bool may_reach_further(const search *found, const ff_box *box) {
    ff_vec3 farthest;
    for (int axis = 0; axis < 3; axis++) {
        farthest.at[axis] = FF_MAX(box->max.at[axis] - found->centre.at[axis],
                                   found->centre.at[axis] - box->min.at[axis]);
    }
    return !ff_box_is_empty(box) && ff_dot(farthest, farthest) > found->squared;
}

static void visit_vertices(search *found, const ff_item *item, const uint32_t *vertices,
                           size_t count) {
    for (size_t at = 0; at < count; at++) {
        ff_vec3 position = ff_vec3_of(&item->mesh->positions[3 * (size_t)vertices[at]]);
        ff_vec3 offset = ff_subtract(ff_affine_point(&item->to_world, position), found->centre);
        found->squared = FF_MAX(ff_dot(offset, offset), found->squared);
    }
}

static void visit_item(search *found, const ff_item *item) {
    const ff_mesh *mesh = item->mesh;
    if (mesh->clusters.count == 0) {
        visit_vertices(found, item, mesh->indices, mesh->index_count);
    }
    for (size_t at = 0; at < mesh->clusters.count; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        ff_box local = {ff_vec3_of(cluster->min), ff_vec3_of(cluster->max)};
        ff_box box = ff_box_transform(&local, &item->to_world);
        if (may_reach_further(found, &box)) {
            visit_vertices(found, item, &mesh->cluster_vertices.items[cluster->first_vertex],
                           cluster->vertex_count);
        }
    }
}

static void visit_turning_node(search *found, const ff_graph_node *node) {
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        ff_affine transform = ff_node_copy_transform(node, copy);
        double reach = ff_length(ff_subtract(ff_affine_column(&transform, 3), found->centre)) +
                       ff_turning_reach(node, &transform);
        found->squared = FF_MAX(reach * reach, found->squared);
    }
}

double ff_layout_reach(const ff_layout *layout, ff_vec3 centre) {
    search found = {.centre = centre};
    for (size_t rank = 0; rank < layout->staged.count; rank++) {
        const ff_graph_node *node = layout->staged.items[rank];
        if (!may_reach_further(&found, ff_box_tree_leaf(&layout->bounds, rank))) {
            continue;
        }
        if (ff_space_follows_camera(node->state.space)) {
            visit_turning_node(&found, node);
            continue;
        }
        const ff_item *items = &layout->items.items[node->slot.first_item];
        for (size_t at = 0; at < ff_node_copies(node) * node->figure->pieces.count; at++) {
            if (may_reach_further(&found, &items[at].bounds)) {
                visit_item(&found, &items[at]);
            }
        }
    }
    return sqrt(found.squared);
}
