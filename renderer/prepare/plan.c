#include "renderer/prepare/plan.h"

#include <stdlib.h>

#include "protocol/base/map.h"

// The maps hold indices, which live in the arena.
typedef struct {
    ff_plan *plan;
    ff_arena arena;
    ff_map materials_by_address;
    ff_map materials_by_content;
    ff_map batches;
} planner;

typedef struct {
    const ff_material *material;
    uint64_t alpha_mode;
} material_use;

void ff_item_color(const ff_item *item, float color[4]) {
    const ff_surface *surface = &item->material->surface;
    for (int channel = 0; channel < 3; channel++) {
        color[channel] = surface->color[channel] * item->tint[channel];
    }
    color[3] = (surface->alpha_mode == FF_ALPHA_OPAQUE ? 1 : surface->color[3]) * item->tint[3];
}

static ff_alpha_mode cheapest_alpha_mode(const ff_item *item) {
    const ff_surface *surface = &item->material->surface;
    if (surface->alpha_mode == FF_ALPHA_OPAQUE) {
        return item->tint[3] < 1 ? FF_ALPHA_BLEND : FF_ALPHA_OPAQUE;
    }
    const ff_texture *texture = item->material->maps[FF_MAP_COLOR].texture;
    float least = surface->color[3] * item->tint[3] * (texture ? texture->least_alpha / 255.0F : 1);
    bool covers = surface->alpha_mode == FF_ALPHA_MASK ? least > surface->alpha_cutoff : least >= 1;
    return covers && !item->mesh->colors ? FF_ALPHA_OPAQUE : surface->alpha_mode;
}

// The index stored under the key, after storing `next` there if there was none. NULL: no memory.
static const uint32_t *intern(planner *state, ff_map *map, const void *key, size_t size,
                              size_t next) {
    uint32_t *index = ff_map_get(map, key, size);
    if (index) {
        return index;
    }
    index = ff_arena_copy(&state->arena, &(uint32_t){(uint32_t)next}, sizeof *index);
    return index && ff_map_put(map, key, size, index) ? index : NULL;
}

static bool find_material(planner *state, material_use use, uint32_t *found) {
    const uint32_t *index = ff_map_get(&state->materials_by_address, &use, sizeof use);
    if (index) {
        *found = *index;
        return true;
    }
    ff_material plain;
    memset(&plain, 0, sizeof plain);
    plain.name = "";
    plain.surface = use.material->surface;
    plain.surface.alpha_mode = (ff_alpha_mode)use.alpha_mode;
    // A volume has an inside, which is not drawn.
    plain.surface.double_sided &=
        !(ff_surface_transmits(&plain.surface) && plain.surface.thickness > 0);
    memcpy(plain.surface.color, FF_DEFAULT_SURFACE.color, sizeof plain.surface.color);
    memcpy(plain.maps, use.material->maps, sizeof plain.maps);

    ff_plan *plan = state->plan;
    index =
        intern(state, &state->materials_by_content, &plain, sizeof plain, plan->materials.count);
    if (!index || !ff_array_reserve(&plan->materials, (size_t)*index + 1)) {
        return false;
    }
    if (*index == plan->materials.count) {
        plan->materials.items[plan->materials.count++] = plain;
    }
    *found = *index;
    return intern(state, &state->materials_by_address, &use, sizeof use, *index);
}

static ff_bucket bucket_of(const ff_surface *surface) {
    if (surface->alpha_mode == FF_ALPHA_BLEND) {
        return FF_BUCKET_BLENDED;
    }
    if (ff_surface_transmits(surface)) {
        return FF_BUCKET_TRANSMISSIVE;
    }
    return surface->alpha_mode == FF_ALPHA_MASK ? FF_BUCKET_CUT : FF_BUCKET_SOLID;
}

// Counts the item into its batch. Until the batches are sorted, `first` is a batch's own index.
static bool add_item(planner *state, const ff_item *item, uint32_t *batch) {
    ff_plan *plan = state->plan;
    ff_topology topology = item->mesh->topology;
    ff_batch_key key = {.mesh = item->mesh, .visualize = item->object->visualize};
    if (!find_material(state, (material_use){item->material, cheapest_alpha_mode(item)},
                       &key.material)) {
        return false;
    }
    key.bucket = bucket_of(&plan->materials.items[key.material].surface);
    if (topology == FF_TRIANGLES) {
        key.mirrored = ff_affine_determinant(&item->to_world) < 0;
    } else {
        key.size = topology == FF_POINTS ? item->object->point_size : item->object->line_width;
    }
    plan->triangles += item->mesh->index_count / 3;
    const uint32_t *index = intern(state, &state->batches, &key, sizeof key, plan->batches.count);
    if (!index || !ff_array_reserve(&plan->batches, (size_t)*index + 1)) {
        return false;
    }
    if (*index == plan->batches.count) {
        plan->batches.items[plan->batches.count++] = (ff_batch){.key = key, .first = *index};
    }
    plan->batches.items[*index].count++;
    plan->buckets |= 1U << key.bucket;
    plan->emits |= ff_surface_emits(&item->material->surface);
    plan->transmits |= ff_surface_transmits(&item->material->surface);
    plan->visualized |= item->object->visualize != NULL;
    *batch = *index;
    return true;
}

static int compare_batches(const void *left, const void *right) {
    const ff_batch *a = left;
    const ff_batch *b = right;
    if (a->key.bucket != b->key.bucket) {
        return a->key.bucket < b->key.bucket ? -1 : 1;
    }
    if (a->key.material != b->key.material) {
        return a->key.material < b->key.material ? -1 : 1;
    }
    return a->first < b->first ? -1 : a->first > b->first;
}

static bool sort_items(planner *state, const uint32_t *batch_of, size_t count) {
    ff_plan *plan = state->plan;
    uint32_t *cursors = FF_NEW(&state->arena, uint32_t, plan->batches.count);
    if (!cursors || !ff_array_reserve(&plan->order, count)) {
        return false;
    }
    if (plan->batches.count) {
        qsort(plan->batches.items, plan->batches.count, sizeof(ff_batch), compare_batches);
    }
    uint32_t first = 0;
    for (size_t at = 0; at < plan->batches.count; at++) {
        ff_batch *batch = &plan->batches.items[at];
        cursors[batch->first] = first;
        batch->first = first;
        first += batch->count;
    }
    for (size_t item = 0; item < count; item++) {
        if (batch_of[item] != FF_NO_INDEX) {
            plan->order.items[cursors[batch_of[item]]++] = (uint32_t)item;
        }
    }
    plan->order.count = first;
    return true;
}

bool ff_plan_build(ff_plan *plan, const ff_stage *stage) {
    plan->materials.count = 0;
    plan->batches.count = 0;
    plan->buckets = 0;
    plan->triangles = 0;
    plan->emits = false;
    plan->transmits = false;
    plan->visualized = false;
    planner state = {.plan = plan};
    uint32_t *batch_of = FF_NEW(&state.arena, uint32_t, stage->items.count);
    bool fine = batch_of != NULL;
    for (size_t at = 0; fine && at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        batch_of[at] = FF_NO_INDEX;
        fine = item->mesh->index_count == 0 || add_item(&state, item, &batch_of[at]);
    }
    plan->built = fine && sort_items(&state, batch_of, stage->items.count);
    plan->makeup = stage->makeup;
    ff_map_free(&state.materials_by_address);
    ff_map_free(&state.materials_by_content);
    ff_map_free(&state.batches);
    ff_arena_free(&state.arena);
    return plan->built;
}

void ff_plan_free(ff_plan *plan) {
    free(plan->materials.items);
    free(plan->batches.items);
    free(plan->order.items);
    *plan = (ff_plan){0};
}
