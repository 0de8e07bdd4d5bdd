#include "renderer/prepare/scenery.h"

#include "renderer/prepare/materials.h"

ff_vec3 ff_rough_albedo(const ff_item *item) {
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

static ff_vec3 mean_albedo(const ff_stage *stage, const ff_item *floor) {
    ff_vec3 sum = {{0, 0, 0}};
    double total = 0;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        if (item != floor && ff_item_casts_shadows(item)) {
            ff_vec3 sides = ff_subtract(item->bounds.max, item->bounds.min);
            double area = sides.x * sides.y + sides.y * sides.z + sides.z * sides.x;
            sum = ff_add(sum, ff_scale(ff_rough_albedo(item), area));
            total += area;
        }
    }
    return total > 0 ? ff_scale(sum, 1 / total) : sum;
}

ff_scenery ff_find_scenery(const ff_stage *stage, const ff_caster_bounds *casters) {
    const ff_item *floor = casters->floor ? &stage->items.items[casters->floor - 1] : NULL;
    ff_scenery scenery = {.things = mean_albedo(stage, floor)};
    if (!floor) {
        return scenery;
    }
    ff_vec3 across = ff_affine_column(&floor->to_world, casters->floor_axis);
    ff_vec3 normal =
        ff_normalize(ff_cross(ff_affine_column(&floor->to_world, (casters->floor_axis + 1) % 3),
                              ff_affine_column(&floor->to_world, (casters->floor_axis + 2) % 3)));
    ff_vec3 to_things = ff_subtract(ff_box_centre(&casters->detail), ff_box_centre(&floor->bounds));
    scenery.floor = ff_rough_albedo(floor);
    scenery.floor_normal = ff_scale(normal, ff_dot(normal, to_things) < 0 ? -1 : 1);
    const ff_box *local = &floor->mesh->bounds;
    scenery.floor_point = ff_affine_point(
        &floor->to_world, ff_dot(across, scenery.floor_normal) < 0 ? local->min : local->max);
    return scenery;
}
