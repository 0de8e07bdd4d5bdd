#include "renderer/prepare/repaint.h"

#include <stdlib.h>

#include "protocol/base/map.h"

// Each is compared with all the others, so with more it is cheaper to sort again.
enum { MOST_REPLACED = 256 };

// An item whose material is no longer its batch's.
typedef struct {
    uint32_t material, item;
} change;

typedef FF_ARRAY(change) change_list;

static bool same_bytes(const void *first, const void *second, size_t size) {
    return memcmp(first, second, size) == 0;
}

static bool looks_like(const ff_item *item, const ff_material *simple) {
    ff_material own;
    ff_material_simplify(item->material, ff_item_alpha_mode(item), &own);
    return same_bytes(&own, simple, sizeof own);
}

// Neighbours mostly share their material.
static bool is_alike(const ff_item *first, const ff_item *second) {
    return first->material == second->material &&
           ff_item_alpha_mode(first) == ff_item_alpha_mode(second);
}

static bool find_changes(const ff_batches *batches, const ff_stage *stage, const ff_move *moves,
                         size_t count, change_list *changes) {
    change last = {FF_NO_INDEX};
    bool differs = false;
    for (const ff_move *move = moves; move < moves + count; move++) {
        for (uint32_t at = move->first; at < move->first + move->count; at++) {
            uint32_t batch = batches->places.items[at].batch;
            if (batch == FF_NO_INDEX) {
                continue;
            }
            const ff_item *item = &stage->items.items[at];
            change next = {batches->batches.items[batch].key.material, at};
            if (next.material != last.material || !is_alike(item, &stage->items.items[last.item])) {
                differs = !looks_like(item, &batches->materials.items[next.material].source);
            }
            last = next;
            if (differs) {
                if (!ff_array_reserve(changes, changes->count + 1)) {
                    return false;
                }
                changes->items[changes->count++] = next;
            }
        }
    }
    return true;
}

static int compare_changes(const void *left, const void *right) {
    const change *a = left;
    const change *b = right;
    if (a->material != b->material) {
        return a->material < b->material ? -1 : 1;
    }
    return (a->item > b->item) - (a->item < b->item);
}

static bool has_hash(const ff_batches *batches, uint64_t hash) {
    bool found = false;
    for (size_t at = 0; at < batches->material_hashes.count; at++) {
        found |= batches->material_hashes.items[at] == hash;
    }
    return found;
}

// All of the material's items must take one new material, which is drawn in the same way and which
// no other items have. An item may be listed more than once.
static bool replace(ff_batches *batches, const ff_stage *stage, const change *changes,
                    size_t count) {
    const ff_item *first = &stage->items.items[changes->item];
    ff_material simple;
    ff_material_simplify(first->material, ff_item_alpha_mode(first), &simple);
    uint32_t items = 1;
    for (size_t at = 1; at < count; at++) {
        const ff_item *item = &stage->items.items[changes[at].item];
        items += changes[at].item != changes[at - 1].item;
        if (!is_alike(item, first) && !looks_like(item, &simple)) {
            return false;
        }
    }
    ff_prepared_material *old = &batches->materials.items[changes->material];
    ff_prepared_material next = ff_material_prepare(&simple);
    const uint64_t hash = ff_hash(&simple, sizeof simple);
    if (items != old->items || next.features != old->features ||
        next.source.surface.double_sided != old->source.surface.double_sided ||
        !same_bytes(simple.maps, old->source.maps, sizeof simple.maps) || has_hash(batches, hash)) {
        return false;
    }
    next.items = items;
    *old = next;
    batches->material_hashes.items[changes->material] = hash;
    return true;
}

static bool list_hashes(ff_batches *batches) {
    if (!ff_array_reserve(&batches->material_hashes, batches->materials.count)) {
        return false;
    }
    for (size_t at = batches->material_hashes.count; at < batches->materials.count; at++) {
        batches->material_hashes.items[at] =
            ff_hash(&batches->materials.items[at].source, sizeof(ff_material));
    }
    batches->material_hashes.count = batches->materials.count;
    return true;
}

bool ff_batches_repaint(ff_batches *batches, const ff_stage *stage, const ff_move *moves,
                        size_t count, bool *translucent) {
    change_list changes = {0};
    bool done = find_changes(batches, stage, moves, count, &changes);
    if (done && changes.count > 0) {
        qsort(changes.items, changes.count, sizeof(change), compare_changes);
        done = list_hashes(batches);
    }
    for (size_t first = 0, end = 0, replaced = 0; done && first < changes.count; first = end) {
        const change *own = &changes.items[first];
        while (end < changes.count && changes.items[end].material == own->material) {
            end++;
        }
        done = replaced++ < MOST_REPLACED && replace(batches, stage, own, end - first);
        const ff_batch *batch = &batches->batches.items[batches->places.items[own->item].batch];
        *translucent |= batch->key.bucket != FF_BUCKET_SOLID;
    }
    free(changes.items);
    return done;
}
