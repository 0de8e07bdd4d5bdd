#include "renderer/scene/reach.h"

typedef struct {
    ff_gauge gauge;
    double most; // so far
} search;

static ff_vec3 scaled(ff_vec3 vector, ff_vec3 scales) {
    return FF_VEC3(vector.x * scales.x, vector.y * scales.y, vector.z * scales.z);
}

// Whether `straight` plus the length of `round` is more than the most so far.
static bool exceeds(const search *found, double straight, ff_vec3 round) {
    double lacking = found->most - straight;
    return lacking < 0 || ff_dot(round, round) > lacking * lacking;
}

static bool may_reach_further(const search *found, const ff_box *box) {
    const ff_gauge *gauge = &found->gauge;
    ff_vec3 low = ff_subtract(box->min, gauge->centre);
    ff_vec3 high = ff_subtract(box->max, gauge->centre);
    ff_vec3 farthest;
    double straight = 0;
    for (int axis = 0; axis < 3; axis++) {
        farthest.at[axis] = FF_MAX(high.at[axis], -low.at[axis]);
        straight += gauge->along.at[axis] * (gauge->along.at[axis] > 0 ? high : low).at[axis];
    }
    return !ff_box_is_empty(box) && exceeds(found, straight, scaled(farthest, gauge->around));
}

// `extra` is added to the point's own reach.
static void visit_point(search *found, ff_vec3 point, double extra) {
    ff_vec3 offset = ff_subtract(point, found->gauge.centre);
    double straight = ff_dot(offset, found->gauge.along) + extra;
    ff_vec3 round = scaled(offset, found->gauge.around);
    if (exceeds(found, straight, round)) {
        found->most = straight + ff_length(round);
    }
}

static void visit_vertices(search *found, const ff_item *item, const uint32_t *vertices,
                           size_t count) {
    for (size_t at = 0; at < count; at++) {
        ff_vec3 position = ff_vec3_of(&item->mesh->positions[3 * (size_t)vertices[at]]);
        visit_point(found, ff_affine_point(&item->to_world, position), 0);
    }
}

static void visit_item(search *found, const ff_item *item) {
    const ff_mesh *mesh = item->mesh;
    if (mesh->splats) {
        for (int corner = 0; corner < 8; corner++) {
            ff_vec3 position = ff_box_corner(&mesh->bounds, corner);
            visit_point(found, ff_affine_point(&item->to_world, position), 0);
        }
    } else if (mesh->clusters.count == 0) {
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
    ff_vec3 around = found->gauge.around;
    double steepest =
        hypot(ff_length(found->gauge.along), fmax(around.x, fmax(around.y, around.z)));
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        ff_affine transform = ff_node_copy_transform(node, copy);
        visit_point(found, ff_affine_column(&transform, 3),
                    steepest * ff_turning_reach(node, &transform));
    }
}

double ff_layout_reach(const ff_layout *layout, const ff_gauge *gauge) {
    search found = {*gauge, -INFINITY};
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
    return found.most;
}
