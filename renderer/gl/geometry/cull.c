#include "renderer/gl/geometry/cull.h"

#include <float.h>

enum {
    PLANES = 6,
    SPLIT_CLUSTERS = 512 // a GPU draws a smaller mesh faster than we can cull it
};
static const double CONE_SLACK = 1e-3;
// Covers the device's rounding of a position, as a share of the largest coordinate involved.
static const double POSITION_SLACK = 4 * FLT_EPSILON;

// A point is outside if its product with a plane is negative.
typedef struct {
    double at[PLANES][4];
} planes;

static planes frustum_planes(const ff_frustum *frustum, double margin) {
    double left = frustum->cx + margin;
    double right = frustum->width - 1 + margin - frustum->cx;
    double top = frustum->cy + margin;
    double bottom = frustum->height - 1 + margin - frustum->cy;
    double z = frustum->orthographic ? 0 : 1;
    bool bounded = isfinite(frustum->far);
    return (planes){{{frustum->fx, 0, left * z, left * (1 - z)},
                     {-frustum->fx, 0, right * z, right * (1 - z)},
                     {0, frustum->fy, top * z, top * (1 - z)},
                     {0, -frustum->fy, bottom * z, bottom * (1 - z)},
                     {0, 0, 1, -frustum->near},
                     {0, 0, bounded ? -1 : 0, bounded ? frustum->far : 1}}};
}

// The same planes in the space that `m` maps from, pushed out by `slack` metres.
static planes pull_back(const planes *from, const ff_affine *m, double slack) {
    planes result;
    for (int plane = 0; plane < PLANES; plane++) {
        const double *p = from->at[plane];
        for (int column = 0; column < 4; column++) {
            result.at[plane][column] =
                p[0] * m->rows[0][column] + p[1] * m->rows[1][column] + p[2] * m->rows[2][column];
        }
        result.at[plane][3] += p[3] + slack * (fabs(p[0]) + fabs(p[1]) + fabs(p[2]));
    }
    return result;
}

static inline double farthest_along(const double plane[4], ff_vec3 min, ff_vec3 max) {
    return FF_MAX(plane[0] * min.x, plane[0] * max.x) + FF_MAX(plane[1] * min.y, plane[1] * max.y) +
           FF_MAX(plane[2] * min.z, plane[2] * max.z) + plane[3];
}

static inline bool is_outside(const planes *volume, ff_vec3 min, ff_vec3 max) {
    for (int plane = 0; plane < PLANES; plane++) {
        if (farthest_along(volume->at[plane], min, max) < 0) {
            return true;
        }
    }
    return false;
}

static bool faces_away(const ff_cluster *cluster, const ff_affine *to_mesh, bool orthographic) {
    ff_vec3 ray = orthographic
                      ? ff_affine_column(to_mesh, 2)
                      : ff_subtract(ff_vec3_of(cluster->cone_apex), ff_affine_column(to_mesh, 3));
    return ff_dot(ray, ff_vec3_of(cluster->cone_axis)) >
           (cluster->cone_cutoff + CONE_SLACK) * ff_length(ray);
}

static float position_slack(const ff_box *bounds, const ff_affine *to_camera) {
    double largest = 0;
    for (int row = 0; row < 3; row++) {
        double sum = fabs(to_camera->rows[row][3]);
        for (int axis = 0; axis < 3; axis++) {
            sum += fabs(to_camera->rows[row][axis]) *
                   FF_MAX(-bounds->min.at[axis], bounds->max.at[axis]);
        }
        largest = FF_MAX(largest, sum);
    }
    return (float)(largest * POSITION_SLACK);
}

// An item inside the frustum.
typedef struct {
    uint32_t item, batch;
    ff_affine to_camera;
} seen_item;

static bool add_instance(const ff_gl_cull_query *query, const seen_item *seen,
                         uint32_t first_element, ff_gl_draw_list *list) {
    const ff_item *item = &query->stage->items.items[seen->item];
    ff_gl_instance *instance = ff_array_push(&list->instances);
    ff_gl_object *object = query->objects ? ff_array_push(&list->objects) : NULL;
    if (!instance || (query->objects && !object)) {
        return false;
    }
    *instance = (ff_gl_instance){.item = seen->item + 1,
                                 .first_element = first_element,
                                 .light_setup = item->object->light_setup,
                                 .layer = query->layer};
    ff_affine_store(&seen->to_camera, instance->to_camera);
    ff_item_color(item, instance->color);
    if (object) {
        ff_affine m = ff_affine_multiply(&query->projection->to_camera, &item->object->to_world);
        ff_affine_store(&m, object->to_camera);
    }
    return true;
}

static bool add_run(const ff_gl_cull_query *query, const seen_item *seen, uint32_t first_index,
                    uint32_t index_count, ff_gl_draw_list *list) {
    if (index_count == 0) {
        return true;
    }
    uint32_t instance = (uint32_t)list->instances.count;
    if (!add_instance(query, seen, first_index / 3, list)) {
        return false;
    }
    if (query->stage->items.items[seen->item].mesh->topology == FF_TRIANGLES) {
        list->triangles += index_count / 3;
    }
    // Copies that follow each other with the same indices are instances of one command.
    ff_gl_command *last =
        list->commands.count ? &list->commands.items[list->commands.count - 1] : NULL;
    if (last && last->batch == seen->batch && last->first_index == first_index &&
        last->index_count == index_count) {
        last->instance_count++;
        return true;
    }
    last = ff_array_push(&list->commands);
    if (last) {
        *last = (ff_gl_command){.index_count = index_count,
                                .instance_count = 1,
                                .first_index = first_index,
                                .first_instance = instance,
                                .batch = seen->batch};
    }
    return last;
}

static bool add_clusters(const ff_gl_cull_query *query, const seen_item *seen, const planes *volume,
                         bool two_sided, ff_gl_draw_list *list) {
    const ff_mesh *mesh = query->stage->items.items[seen->item].mesh;
    planes local =
        pull_back(volume, &seen->to_camera, position_slack(&mesh->bounds, &seen->to_camera));
    ff_affine to_mesh;
    bool cones = !two_sided && ff_affine_invert(&seen->to_camera, &to_mesh);
    uint32_t first = 0;
    uint32_t end = 0;
    for (size_t at = 0; at < mesh->clusters.count; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        if (is_outside(&local, ff_vec3_of(cluster->min), ff_vec3_of(cluster->max)) ||
            (cones && faces_away(cluster, &to_mesh, query->projection->frustum.orthographic))) {
            continue;
        }
        if (cluster->first_triangle != end) {
            if (!add_run(query, seen, 3 * first, 3 * (end - first), list)) {
                return false;
            }
            first = cluster->first_triangle;
        }
        end = cluster->first_triangle + cluster->triangle_count;
    }
    return add_run(query, seen, 3 * first, 3 * (end - first), list);
}

static bool add_batch(const ff_gl_cull_query *query, uint32_t index, ff_gl_draw_list *list) {
    const ff_plan *plan = list->materials->plan;
    const ff_batch *batch = &plan->batches.items[index];
    const ff_mesh *mesh = batch->key.mesh;
    const ff_projection *projection = query->projection;
    planes volume = frustum_planes(&projection->frustum, 1 + query->margin + batch->key.size / 2);
    planes world = pull_back(&volume, &projection->to_camera, 0);
    bool two_sided =
        query->casters || plan->materials.items[batch->key.material].surface.double_sided;
    bool added = true;
    for (uint32_t at = batch->first; added && at < batch->first + batch->count; at++) {
        const ff_item *item = &query->stage->items.items[plan->order.items[at]];
        if ((query->casters && !item->object->cast_shadows) ||
            is_outside(&world, item->bounds.min, item->bounds.max)) {
            continue;
        }
        seen_item seen = {plan->order.items[at], index,
                          ff_affine_multiply(&projection->to_camera, &item->to_world)};
        added = mesh->clusters.count > SPLIT_CLUSTERS
                    ? add_clusters(query, &seen, &volume, two_sided, list)
                    : add_run(query, &seen, 0, mesh->index_count, list);
    }
    return added;
}

bool ff_gl_cull(const ff_gl_cull_query *query, ff_gl_draw_list *list) {
    for (uint32_t batch = 0; batch < list->materials->plan->batches.count; batch++) {
        if (!add_batch(query, batch, list)) {
            return false;
        }
    }
    return true;
}
