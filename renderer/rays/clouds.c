#include "renderer/rays/clouds.h"

#include "protocol/base/half.h"
#include "renderer/prepare/materials.h"

bool ff_ray_clouds_gather(ff_ray_clouds *clouds, const ff_stage *stage) {
    clouds->list.count = 0;
    clouds->bounds = FF_EMPTY_BOX;
    for (uint32_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        ff_affine to_mesh;
        if (!item->mesh->splats || !ff_affine_invert(&item->to_world, &to_mesh)) {
            continue;
        }
        ff_ray_cloud *cloud = ff_array_push(&clouds->list);
        if (!cloud) {
            return false;
        }
        float color[4];
        ff_item_color(item, color);
        *cloud = (ff_ray_cloud){at, FF_MIN(color[3], 1), to_mesh,
                                ff_splat_tree_of(item->mesh->vertex_count)};
        const ff_box bounds = ff_whole_splat_bounds(item->mesh, &item->to_world);
        ff_box_add_box(&clouds->bounds, &bounds);
    }
    return true;
}

ff_vec3 ff_splat_albedo(const ff_item *item, uint32_t element) {
    const ff_splats *splats = item->mesh->splats;
    const uint16_t *own = splats->harmonics + (size_t)element * splats->groups * FF_HALVES_A_GROUP;
    float tint[4];
    ff_item_color(item, tint);
    ff_vec3 albedo;
    for (size_t channel = 0; channel < 3; channel++) {
        const float value = ff_half_to_float(own[channel * FF_HARMONICS_A_GROUP]) *
                            ff_linear_to_srgb(tint[channel]);
        albedo.at[channel] = ff_srgb_to_linear(FF_CLAMP(value, 0, 1));
    }
    return albedo;
}

ff_vec3 ff_splat_normal(const ff_item *item, uint32_t element, ff_vec3 direction) {
    const float *size = item->mesh->splats->shapes[element].size;
    const int thinnest = size[2] <= FF_MIN(size[0], size[1]) ? 2 : size[1] <= size[0];
    const ff_affine own = ff_splat_frame(item->mesh, element);
    const ff_affine frame = ff_affine_multiply(&item->to_world, &own);
    const ff_vec3 normal = ff_normalize(ff_cross(ff_affine_column(&frame, (thinnest + 1) % 3),
                                                 ff_affine_column(&frame, (thinnest + 2) % 3)));
    return ff_scale(normal, ff_dot(normal, direction) > 0 ? -1 : 1);
}
