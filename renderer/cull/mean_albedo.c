#include "renderer/cull/mean_albedo.h"

#include "renderer/cull/plan.h"

static ff_vec3 albedo_of(const ff_item *item) {
    float color[4];
    ff_item_color(item, color);
    const ff_surface *surface = &item->material->surface;
    const ff_texture *texture = item->material->maps[FF_MAP_COLOR].texture;
    bool bytes = texture && texture->format == FF_TEXELS_SRGBA8;
    const uint8_t *coarsest = bytes ? texture->levels[texture->level_count - 1] : NULL;
    ff_vec3 albedo;
    for (int channel = 0; channel < 3; channel++) {
        float value = color[channel];
        value *= coarsest ? ff_srgb_to_linear((float)coarsest[channel] / UINT8_MAX) : 1;
        value *= surface->model == FF_MODEL_PHONG ? surface->phong_diffuse[channel] : 1;
        albedo.at[channel] = FF_CLAMP(value, 0, 1);
    }
    return albedo;
}

ff_vec3 ff_mean_albedo(const ff_stage *stage) {
    ff_vec3 sum = {{0, 0, 0}};
    double total = 0;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        if (item->object->cast_shadows && !ff_box_is_empty(&item->bounds)) {
            ff_vec3 sides = ff_subtract(item->bounds.max, item->bounds.min);
            double area = sides.x * sides.y + sides.y * sides.z + sides.z * sides.x;
            sum = ff_add(sum, ff_scale(albedo_of(item), area));
            total += area;
        }
    }
    return total > 0 ? ff_scale(sum, 1 / total) : sum;
}
