#include "renderer/prepare/batches.h"

#include <stdlib.h>

#include "protocol/base/map.h"

// The maps hold 1 + an index.
typedef struct {
    ff_batches *result;
    ff_map materials_by_address;
    ff_map materials_by_content;
    ff_map batches;
    ff_map texture_sets;
    FF_ARRAY(uint32_t) texture_set_of; // each material
    ff_map kinds;
} sorter;

typedef struct {
    const ff_visualize *visualize;
    uint32_t texture_set, features, arrays, topology, mirrored;
    float size;
} kind_key;

typedef struct {
    const ff_material *material;
    uint64_t alpha_mode;
} material_use;

// The index stored under the key, after storing `next` there if there was none.
static bool intern(ff_map *map, const void *key, size_t size, size_t next, uint32_t *index) {
    uintptr_t known = (uintptr_t)ff_map_get(map, key, size);
    *index = (uint32_t)(known ? known - 1 : next);
    return known || ff_map_put(map, key, size, (void *)(uintptr_t)(next + 1));
}

static bool find_material(sorter *self, material_use use, uint32_t *index) {
    uintptr_t known = (uintptr_t)ff_map_get(&self->materials_by_address, &use, sizeof use);
    if (known) {
        *index = (uint32_t)known - 1;
        return true;
    }
    ff_material simple;
    ff_material_simplify(use.material, (ff_alpha_mode)use.alpha_mode, &simple);
    size_t count = self->result->materials.count;
    if (!intern(&self->materials_by_content, &simple, sizeof simple, count, index) ||
        !ff_array_reserve(&self->result->materials, count + 1) ||
        !ff_array_reserve(&self->texture_set_of, count + 1)) {
        return false;
    }
    if (*index == count) {
        self->result->materials.items[self->result->materials.count++] =
            ff_material_prepare(&simple);
        if (!intern(&self->texture_sets, simple.maps, sizeof simple.maps, self->texture_sets.count,
                    &self->texture_set_of.items[count])) {
            return false;
        }
    }
    return intern(&self->materials_by_address, &use, sizeof use, *index, index);
}

static ff_bucket bucket_of(uint32_t features) {
    if (features & FF_BLENDED) {
        return FF_BUCKET_BLENDED;
    }
    if (features & FF_TRANSMISSION) {
        return FF_BUCKET_TRANSMISSIVE;
    }
    return features & FF_CUT_OUT ? FF_BUCKET_CUT : FF_BUCKET_SOLID;
}

// Until the batches are sorted, `first` is a batch's own index.
static bool add_batch(sorter *self, const ff_batch_key *key) {
    ff_batches *result = self->result;
    uint32_t index = (uint32_t)result->batches.count++;
    uint32_t features = ff_features_on_mesh(&result->materials.items[key->material], key->mesh);
    result->batches.items[index] = (ff_batch){*key, features, .first = index};
    result->buckets |= 1U << key->bucket;
    result->features |= features;
    result->widest = FF_MAX(result->widest, key->size);
    if (key->visualize) {
        result->visualized = true;
        result->widest = FF_MAX(result->widest, key->visualize->width);
        result->longest_normal = FF_MAX(result->longest_normal, key->visualize->normals);
    }
    kind_key kind = {.visualize = key->visualize,
                     .texture_set = self->texture_set_of.items[key->material],
                     .features = features,
                     .arrays = ff_mesh_arrays(key->mesh),
                     .topology = key->mesh->topology,
                     .mirrored = key->mirrored,
                     .size = key->size};
    return intern(&self->kinds, &kind, sizeof kind, self->kinds.count,
                  &result->batches.items[index].kind);
}

static bool add_item(sorter *self, const ff_item *item, uint32_t *batch) {
    ff_batches *result = self->result;
    ff_topology topology = item->mesh->topology;
    ff_batch_key key = {.mesh = item->mesh, .visualize = item->object->visualize};
    if (!find_material(self, (material_use){item->material, ff_item_alpha_mode(item)},
                       &key.material)) {
        return false;
    }
    key.bucket = bucket_of(result->materials.items[key.material].features);
    if (topology == FF_TRIANGLES) {
        key.mirrored = ff_affine_determinant(&item->to_world) < 0;
    } else {
        key.size = topology == FF_POINTS ? item->object->point_size : item->object->line_width;
    }
    size_t count = result->batches.count;
    if (!intern(&self->batches, &key, sizeof key, count, batch) ||
        !ff_array_reserve(&result->batches, count + 1)) {
        return false;
    }
    if (*batch == count && !add_batch(self, &key)) {
        return false;
    }
    result->batches.items[*batch].count++;
    result->materials.items[key.material].items++;
    result->triangles += item->mesh->index_count / 3;
    return true;
}

static bool add_cloud(ff_batches *batches, uint32_t item) {
    uint32_t *added = ff_array_push(&batches->clouds);
    if (added) {
        *added = item;
    }
    return added != NULL;
}

static int compare_batches(const void *left, const void *right) {
    const ff_batch *a = left;
    const ff_batch *b = right;
    if (a->key.bucket != b->key.bucket) {
        return a->key.bucket < b->key.bucket ? -1 : 1;
    }
    if (a->kind != b->kind) {
        return a->kind < b->kind ? -1 : 1;
    }
    if (a->key.material != b->key.material) {
        return a->key.material < b->key.material ? -1 : 1;
    }
    return a->first < b->first ? -1 : a->first > b->first;
}

static bool rank_items(ff_batches *result) {
    if (result->batches.count == 0) {
        return true;
    }
    ff_item_place *next = calloc(result->batches.count, sizeof *next); // by the unsorted index
    if (!next) {
        return false;
    }
    qsort(result->batches.items, result->batches.count, sizeof(ff_batch), compare_batches);
    uint32_t first = 0;
    for (uint32_t at = 0; at < result->batches.count; at++) {
        ff_batch *batch = &result->batches.items[at];
        next[batch->first] = (ff_item_place){at, first};
        batch->first = first;
        first += batch->count;
    }
    for (size_t item = 0; item < result->places.count; item++) {
        ff_item_place *place = &result->places.items[item];
        if (place->batch != FF_NO_INDEX) {
            ff_item_place *taken = &next[place->batch];
            *place = *taken;
            taken->rank++;
        }
    }
    free(next);
    return true;
}

bool ff_batches_build(ff_batches *batches, const ff_stage *stage) {
    free(batches->material_hashes.items);
    *batches = (ff_batches){batches->materials, batches->batches, batches->places, batches->clouds};
    batches->clouds.count = 0;
    batches->materials.count = 0;
    batches->batches.count = 0;
    sorter self = {.result = batches};
    bool fine = ff_array_reserve(&batches->places, stage->items.count);
    batches->places.count = fine ? stage->items.count : 0;
    for (size_t at = 0; fine && at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        ff_item_place *place = &batches->places.items[at];
        *place = (ff_item_place){FF_NO_INDEX};
        fine = item->mesh->splats
                   ? add_cloud(batches, (uint32_t)at)
                   : item->mesh->index_count == 0 || add_item(&self, item, &place->batch);
    }
    batches->kinds = (uint32_t)self.kinds.count;
    ff_map_free(&self.materials_by_address);
    ff_map_free(&self.materials_by_content);
    ff_map_free(&self.batches);
    ff_map_free(&self.texture_sets);
    free(self.texture_set_of.items);
    ff_map_free(&self.kinds);
    return fine && rank_items(batches);
}

void ff_batches_free(ff_batches *batches) {
    free(batches->materials.items);
    free(batches->batches.items);
    free(batches->places.items);
    free(batches->clouds.items);
    free(batches->material_hashes.items);
    *batches = (ff_batches){0};
}
