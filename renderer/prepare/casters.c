#include "renderer/prepare/casters.h"

static const double FLAT_SHARE = 0.05; // of the diagonal
static const double PLANE_SLACK = 1e-5;

static ff_vec3 extent(const ff_box *box) {
    return ff_subtract(box->max, box->min);
}

// Whether every vertex is on one of the two sides of the mesh's bounds along an axis.
static bool is_slab(const ff_mesh *mesh, int axis) {
    double slack = PLANE_SLACK * ff_length(extent(&mesh->bounds));
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double height = mesh->positions[3 * vertex + axis];
        if (height > mesh->bounds.min.at[axis] + slack &&
            height < mesh->bounds.max.at[axis] - slack) {
            return false;
        }
    }
    return true;
}

static bool is_floor(const ff_item *item, int *thin_axis, ff_slab_finding *last) {
    ff_vec3 sides = extent(&item->mesh->bounds);
    int thinnest = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides.at[axis] *= ff_length(ff_affine_column(&item->to_world, axis));
        thinnest = sides.at[axis] < sides.at[thinnest] ? axis : thinnest;
    }
    *thin_axis = thinnest;
    if (item->mesh->topology != FF_TRIANGLES ||
        !(sides.at[thinnest] < FLAT_SHARE * ff_length(sides))) {
        return false;
    }
    if (last->mesh != item->mesh || last->axis != thinnest) {
        *last = (ff_slab_finding){item->mesh, thinnest, is_slab(item->mesh, thinnest)};
    }
    return last->is_slab;
}

ff_caster_bounds ff_find_casters(const ff_stage *stage, const ff_item_tree *tree,
                                 ff_slab_finding *last) {
    const ff_item_summary *root = ff_item_tree_root(tree);
    ff_caster_bounds bounds = {root->casters, root->casters};
    if (root->largest_size > 0 &&
        is_floor(&stage->items.items[root->largest], &bounds.floor_axis, last)) {
        // What casts nothing may still lie in the floor's shadow.
        ff_box others = ff_item_tree_bounds_without(tree, stage, root->largest);
        if (!ff_box_is_empty(&others) && ff_length(extent(&others)) < root->largest_size) {
            bounds.detail = others;
            bounds.floor = 1 + (size_t)root->largest;
        }
    }
    return bounds;
}
