#include "renderer/cull/casters.h"

enum { BOX_INDICES = 36 };
static const double FLAT_SHARE = 0.05; // of the diagonal
static const double CONVEX_SLACK = 1e-5;

static ff_vec3 extent(const ff_box *box) {
    return ff_subtract(box->max, box->min);
}

static ff_vec3 corner_of(const ff_mesh *mesh, uint32_t index) {
    return ff_vec3_of(mesh->positions + (size_t)3 * mesh->indices[index]);
}

static bool is_convex(const ff_mesh *mesh) {
    double slack = CONVEX_SLACK * ff_length(extent(&mesh->bounds));
    for (uint32_t first = 0; first < mesh->index_count; first += 3) {
        ff_vec3 origin = corner_of(mesh, first);
        ff_vec3 normal = ff_normalize(ff_cross(ff_subtract(corner_of(mesh, first + 1), origin),
                                               ff_subtract(corner_of(mesh, first + 2), origin)));
        for (uint32_t other = 0; other < mesh->index_count; other++) {
            if (ff_dot(normal, ff_subtract(corner_of(mesh, other), origin)) > slack) {
                return false;
            }
        }
    }
    return true;
}

static bool is_floor(const ff_item *item) {
    ff_vec3 sides = extent(&item->bounds);
    return item->mesh->topology == FF_TRIANGLES && item->mesh->index_count <= BOX_INDICES &&
           fmin(fmin(sides.x, sides.y), sides.z) < FLAT_SHARE * ff_length(sides) &&
           is_convex(item->mesh);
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
    if (!largest || !is_floor(largest)) {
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
    return bounds;
}
