#include "renderer/trace/items.h"

#include <stdlib.h>

static ff_look look_of(const ff_prepared_material *material, uint32_t features) {
    ff_look look = {*material, features};
    ff_surface *surface = &look.material.source.surface;
    if (surface->model != FF_MODEL_PBR) {
        surface->diffuse_transmission = 0;
    }
    look.material.maps &= ~FF_BIT(FF_MAP_OCCLUSION) & ~FF_BIT(FF_MAP_AMBIENT) &
                          ~FF_BIT(FF_MAP_THICKNESS); // rays find what these stand in for
    for (int slot = FF_MAP_DIFFUSE_TRANSMISSION;
         surface->diffuse_transmission > 0 && slot <= FF_MAP_DIFFUSE_TRANSMISSION_COLOR; slot++) {
        look.material.maps |= material->source.maps[slot].texture ? FF_BIT(slot) : 0;
    }
    return look;
}

// Batches of one material mostly differ in their mesh alone, and then share a look.
static bool list_looks(ff_traced_items *list, const ff_batches *batches, uint32_t *of_batches,
                       uint32_t *of_materials) {
    for (size_t at = 0; at < batches->batches.count; at++) {
        const ff_batch *batch = &batches->batches.items[at];
        uint32_t *latest = &of_materials[batch->key.material]; // 1 + its look
        if (!*latest || list->looks.items[*latest - 1].features != batch->features) {
            ff_look *look = ff_array_push(&list->looks);
            if (!look) {
                return false;
            }
            *look = look_of(&batches->materials.items[batch->key.material], batch->features);
            *latest = (uint32_t)list->looks.count;
        }
        of_batches[at] = *latest - 1;
        list->features |= batch->features & FF_POINTS_OR_LINES ? 0 : batch->features;
    }
    return true;
}

static ff_traced_item traced_item(const ff_item *item, ff_vec3 origin, uint32_t look) {
    ff_traced_item traced = {.setup = (float)item->object->light_setup,
                             .mirror = ff_affine_determinant(&item->to_world) < 0 ? -1 : 1,
                             .casts = item->object->cast_shadows ? -1 : 0,
                             .first_emitter = -1,
                             .mesh = item->mesh,
                             .look = look};
    ff_affine to_rays = item->to_world;
    for (int axis = 0; axis < 3; axis++) {
        to_rays.rows[axis][3] -= origin.at[axis];
    }
    ff_affine_store(&to_rays, traced.to_rays);
    ff_item_color(item, traced.color);
    return traced;
}

bool ff_traced_items_list(ff_traced_items *list, const ff_stage *stage, const ff_batches *batches,
                          ff_vec3 origin) {
    const size_t count = stage->items.count;
    list->looks.count = list->items.count = 0;
    list->features = 0;
    uint32_t *looks = calloc(batches->batches.count + batches->materials.count + 1, sizeof *looks);
    bool listed = looks && ff_array_reserve(&list->items, count) &&
                  list_looks(list, batches, looks, looks + batches->batches.count);
    for (size_t at = 0; listed && at < count; at++) {
        uint32_t batch = batches->places.items[at].batch;
        list->items.items[list->items.count++] = traced_item(
            &stage->items.items[at], origin, batch == FF_NO_INDEX ? batch : looks[batch]);
    }
    free(looks);
    return listed;
}

void ff_traced_items_free(ff_traced_items *list) {
    free(list->looks.items);
    free(list->items.items);
}
