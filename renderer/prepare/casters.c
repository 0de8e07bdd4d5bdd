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

static bool is_floor(const ff_item *item, int *thin_axis) {
    ff_vec3 sides = extent(&item->mesh->bounds);
    int thinnest = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides.at[axis] *= ff_length(ff_affine_column(&item->to_world, axis));
        thinnest = sides.at[axis] < sides.at[thinnest] ? axis : thinnest;
    }
    *thin_axis = thinnest;
    return item->mesh->topology == FF_TRIANGLES &&
           sides.at[thinnest] < FLAT_SHARE * ff_length(sides) && is_slab(item->mesh, thinnest);
}

ff_caster_bounds ff_find_casters(const ff_stage *stage) {
    ff_caster_bounds bounds = {FF_EMPTY_BOX, FF_EMPTY_BOX};
    const ff_item *largest = NULL;
    double largest_size = 0;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        if (item->object->cast_shadows && !ff_box_is_empty(&item->bounds)) {
            ff_box_add_box(&bounds.all, &item->bounds);
            double size = ff_length(extent(&item->bounds));
            largest = size > largest_size ? item : largest;
            largest_size = fmax(size, largest_size);
        }
    }
    if (!largest || !is_floor(largest, &bounds.floor_axis)) {
        return (ff_caster_bounds){bounds.all, bounds.all};
    }
    // What casts nothing may still lie in the floor's shadow.
    ff_box others = FF_EMPTY_BOX;
    for (size_t at = 0; at < stage->items.count; at++) {
        if (&stage->items.items[at] != largest) {
            ff_box_add_box(&others, &stage->items.items[at].bounds);
        }
    }
    bool smaller = !ff_box_is_empty(&others) && ff_length(extent(&others)) < largest_size;
    bounds.detail = smaller ? others : bounds.all;
    bounds.floor = smaller ? 1 + (size_t)(largest - stage->items.items) : 0;
    return bounds;
}
