#include "renderer/gl/geometry/cull.h"

enum { SPLIT_CLUSTERS = 512 }; // a GPU draws a smaller mesh faster than we can cull it
static const double CONE_SLACK = 1e-3;

static bool faces_away(const ff_cluster *cluster, const ff_affine *to_mesh, bool orthographic) {
    ff_vec3 ray = orthographic
                      ? ff_affine_column(to_mesh, 2)
                      : ff_subtract(ff_vec3_of(cluster->cone_apex), ff_affine_column(to_mesh, 3));
    return ff_dot(ray, ff_vec3_of(cluster->cone_axis)) >
           (cluster->cone_cutoff + CONE_SLACK) * ff_length(ray);
}

// An item inside the frustum.
typedef struct {
    uint32_t item, batch;
    ff_affine to_camera;
} seen_item;

static bool add_instance(const ff_gl_cull_query *query, const seen_item *seen,
                         uint32_t first_element, ff_gl_draw_list *list) {
    const ff_item *item = &query->prepared->stage->items.items[seen->item];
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
    if (query->prepared->stage->items.items[seen->item].mesh->topology == FF_TRIANGLES) {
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

static bool add_clusters(const ff_gl_cull_query *query, const seen_item *seen,
                         ff_gl_draw_list *list) {
    const ff_mesh *mesh = query->prepared->stage->items.items[seen->item].mesh;
    const ff_batches *batches = &query->prepared->batches;
    ff_volume volume =
        ff_volume_of(&query->projection->frustum, 1 + query->margin + batches->widest / 2);
    double slack = ff_position_slack(&mesh->bounds, &seen->to_camera) + batches->longest_normal;
    ff_volume local = ff_volume_before(&volume, &seen->to_camera, slack);
    const ff_batch *batch = &batches->batches.items[seen->batch];
    // Normals show where the faces that they belong to may not.
    bool two_sided = query->casters || (batch->features & FF_TWO_SIDED) || batch->key.visualize;
    ff_affine to_mesh;
    bool cones = !two_sided && ff_affine_invert(&seen->to_camera, &to_mesh);
    uint32_t first = 0;
    uint32_t end = 0;
    for (size_t at = 0; at < mesh->clusters.count; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        if (ff_volume_excludes(&local, ff_vec3_of(cluster->min), ff_vec3_of(cluster->max)) ||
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

bool ff_gl_cull(const ff_gl_cull_query *query, ff_gl_draw_list *list) {
    const ff_prepared *prepared = query->prepared;
    const ff_projection *projection = query->projection;
    bool added = ff_prepared_find(prepared, &projection->frustum, 1 + query->margin, query->casters,
                                  &list->found);
    for (size_t at = 0; added && at < list->found.count; at++) {
        uint32_t index = list->found.items[at].index;
        const ff_item *item = &prepared->stage->items.items[index];
        seen_item seen = {index, prepared->batches.places.items[index].batch,
                          ff_affine_multiply(&projection->to_camera, &item->to_world)};
        added = item->mesh->clusters.count > SPLIT_CLUSTERS
                    ? add_clusters(query, &seen, list)
                    : add_run(query, &seen, 0, item->mesh->index_count, list);
    }
    return added;
}
