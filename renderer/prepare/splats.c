#include "renderer/prepare/splats.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/prepare/narrow.h"
#include "renderer/prepare/projection.h"
#include "renderer/prepare/volume.h"

// A splat beyond this share of the picture's size outside it has the shape that it has there.
static const double SHAPED_MARGIN = 0.15;
static const double WIDENING_PIXELS = 3; // that the filter adds around a splat

_Static_assert(FF_CLUSTER_SPLATS == FF_SPLAT_BRANCHES * FF_SPLAT_BRANCHES, "a box of level 1");

typedef struct {
    ff_seen_splats *seen;
    const ff_splat_box *boxes;
    ff_splat_tree tree;
    ff_volume volume; // in the mesh's space
} search;

// Flattening moves a splat's far side along its centre's ray, so only at the edges of this volume,
// where its shape stops following the ray, does it cover no more than its body does.
static ff_volume shaped_volume(const ff_frustum *frustum, const ff_frustum *whole,
                               ff_float4 *slopes) {
    if (frustum->orthographic) {
        return ff_volume_of(frustum, WIDENING_PIXELS);
    }
    const double across = 0.5 + fmax(SHAPED_MARGIN * whole->width, WIDENING_PIXELS);
    const double down = 0.5 + fmax(SHAPED_MARGIN * whole->height, WIDENING_PIXELS);
    const ff_volume wide = ff_volume_of(whole, across);
    ff_volume volume = ff_volume_of(whole, down);
    memcpy(volume.planes, wide.planes, 2 * sizeof *volume.planes);
    *slopes = (ff_float4){
        (float)(-volume.planes[0][2] / whole->fx), (float)(-volume.planes[2][2] / whole->fy),
        (float)(volume.planes[1][2] / whole->fx), (float)(volume.planes[3][2] / whole->fy)};
    return volume;
}

static bool add_clusters(const search *self, uint32_t level, uint32_t index) {
    const uint32_t *starts = self->tree.starts;
    const ff_splat_box *box = &self->boxes[starts[level] + index];
    if (ff_volume_excludes(&self->volume, ff_vec3_of(box->min), ff_vec3_of(box->max))) {
        return true;
    }
    ff_seen_splats *seen = self->seen;
    if (level == 1) {
        seen->too_many = seen->clusters.count == FF_MOST_SEEN_SPLATS / FF_CLUSTER_SPLATS;
        ff_splat_cluster *added = seen->too_many ? NULL : ff_array_push(&seen->clusters);
        if (added) {
            *added = (ff_splat_cluster){(uint32_t)seen->clouds.count, index * FF_CLUSTER_SPLATS};
        }
        return added != NULL;
    }
    const uint32_t end = FF_MIN((index + 1) * FF_SPLAT_BRANCHES, starts[level] - starts[level - 1]);
    for (uint32_t below = index * FF_SPLAT_BRANCHES; below < end; below++) {
        if (!add_clusters(self, level - 1, below)) {
            return false;
        }
    }
    return true;
}

static void describe_item(const ff_item *item, const ff_affine *to_camera,
                          ff_cloud_record *record) {
    ff_affine to_mesh = FF_IDENTITY;
    ff_affine_invert(to_camera, &to_mesh);
    record->eye = record->orthographic
                      ? ff_float4_of(ff_scale(ff_affine_column(&to_mesh, 2), -1), 0)
                      : ff_float4_of(ff_affine_column(&to_mesh, 3), 1);
    ff_store_rows(to_camera, record->to_camera);
    float color[4];
    ff_item_color(item, color);
    record->tint = (ff_float4){ff_linear_to_srgb(color[0]), ff_linear_to_srgb(color[1]),
                               ff_linear_to_srgb(color[2]), FF_MIN(color[3], 1)};
    record->groups = (int)item->mesh->splats->groups;
    record->antialiased = item->mesh->splats->antialiased;
}

static bool add_cloud(ff_seen_splats *seen, const ff_item *item, const ff_affine *to_camera,
                      const ff_volume *volume, ff_seen_cloud cloud) {
    const search self = {seen, item->mesh->splats->boxes,
                         ff_splat_tree_of(item->mesh->vertex_count),
                         ff_volume_before(volume, to_camera, 0)};
    const size_t earlier = seen->clusters.count;
    if (!add_clusters(&self, self.tree.levels - 1, 0) ||
        !ff_array_reserve(&seen->clouds, seen->clouds.count + 1)) {
        return false;
    }
    if (seen->clusters.count > earlier) {
        describe_item(item, to_camera, &cloud.record);
        seen->clouds.items[seen->clouds.count++] = cloud;
        const ff_box bounds = ff_whole_splat_bounds(item->mesh, &item->to_world);
        ff_box_add_box(&seen->bounds, &bounds);
    }
    return true;
}

bool ff_find_splats(ff_seen_splats *seen, const ff_batches *batches, const ff_shot *shot,
                    const ff_frustum *whole) {
    seen->clouds.count = seen->clusters.count = 0;
    seen->bounds = FF_EMPTY_BOX;
    seen->too_many = false;
    if (batches->clouds.count == 0) {
        return true;
    }
    const ff_frustum *frustum = &shot->frustum;
    ff_cloud_record record = {.lens = {(float)frustum->fx, (float)frustum->fy,
                                       (float)(frustum->cx + 0.5), (float)(frustum->cy + 0.5)},
                              .size = {(float)frustum->width, (float)frustum->height},
                              .near = (float)frustum->near,
                              .far = (float)fmin(frustum->far, FLT_MAX),
                              .orthographic = frustum->orthographic,
                              .by_distance = shot->lens.radial};
    const ff_volume volume = shaped_volume(frustum, whole, &record.slopes);
    const ff_affine from_world = ff_rigid_inverse(&frustum->camera_to_world);
    bool fine = true;
    for (size_t at = 0; fine && at < batches->clouds.count; at++) {
        const uint32_t index = batches->clouds.items[at];
        const ff_item *item = &shot->stage->items.items[index];
        const ff_affine to_camera = ff_affine_multiply(&from_world, &item->to_world);
        const ff_mesh *mesh = item->mesh;
        fine = add_cloud(
            seen, item, &to_camera, &volume,
            (ff_seen_cloud){record, index, mesh->vertex_count, mesh->positions, mesh->splats});
    }
    return fine;
}

void ff_seen_splats_free(ff_seen_splats *seen) {
    free(seen->clouds.items);
    free(seen->clusters.items);
}
