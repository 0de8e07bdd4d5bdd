#include "renderer/prepare/changes.h"

#include <stdlib.h>

#include "renderer/prepare/projection.h"
#include "renderer/prepare/volume.h"

// With more changes than this, it is cheaper to draw all again than to find what they touch.
enum { MOST_BOXES = 1024 };

struct ff_caster {
    uint64_t hash; // of all that decides where it stops light; 0 if it casts no shadow
    ff_box bounds;
};

static void change_everywhere(ff_change_log *log) {
    log->forgotten += log->boxes.count + 1;
    log->boxes.count = 0;
}

static void note(ff_change_log *log, const struct ff_caster *caster) {
    if (caster->hash == 0) {
        return;
    }
    // The older half goes, which a reader that keeps up has seen.
    if (log->boxes.count == 2 * (size_t)MOST_BOXES) {
        memcpy(log->boxes.items, log->boxes.items + MOST_BOXES, MOST_BOXES * sizeof(ff_box));
        log->boxes.count = MOST_BOXES;
        log->forgotten += MOST_BOXES;
    }
    ff_box *box = ff_array_push(&log->boxes);
    if (box) {
        *box = caster->bounds;
    } else {
        change_everywhere(log);
    }
}

// A serial that cannot be kept is new each time, which only costs reuse.
static uint64_t serial_of(ff_change_log *log, const void *address) {
    uintptr_t serial = (uintptr_t)ff_map_get(&log->serials, &address, sizeof address);
    if (!serial) {
        serial = ++log->last_serial;
        ff_map_put(&log->serials, &address, sizeof address, (void *)serial);
    }
    return serial;
}

static uint64_t hash_batch(ff_change_log *log, const ff_batches *batches, const ff_batch *batch) {
    static const ff_map_slot SLOTS[] = {FF_MAP_COLOR, FF_MAP_METALLIC_ROUGHNESS,
                                        FF_MAP_TRANSMISSION};
    const ff_material *material = &batches->materials.items[batch->key.material].source;
    uint64_t parts[3 + 2 * FF_COUNT(SLOTS)] = {serial_of(log, batch->key.mesh),
                                               ff_hash(&batch->key.size, sizeof batch->key.size)};
    if (batch->key.bucket != FF_BUCKET_SOLID) {
        parts[2] = ff_hash(&material->surface, sizeof material->surface);
        for (size_t at = 0; at < FF_COUNT(SLOTS); at++) {
            const ff_texture_use *use = &material->maps[SLOTS[at]];
            parts[3 + 2 * at] = serial_of(log, use->texture);
            parts[4 + 2 * at] = ff_hash(&use->sampling, sizeof use->sampling);
        }
    }
    return ff_hash(parts, sizeof parts);
}

static struct ff_caster caster_of(const ff_change_log *log, const ff_stage *stage,
                                  const ff_batches *batches, size_t index) {
    const ff_item *item = &stage->items.items[index];
    uint32_t batch = batches->places.items[index].batch;
    if (batch == FF_NO_INDEX || !item->object->cast_shadows) {
        return (struct ff_caster){0};
    }
    struct {
        uint64_t batch;
        ff_affine to_world;
        float color[4];
    } facts = {log->batch_hashes.items[batch], item->to_world};
    if (batches->batches.items[batch].key.bucket != FF_BUCKET_SOLID) {
        ff_item_color(item, facts.color);
    }
    return (struct ff_caster){ff_hash(&facts, sizeof facts) | 1, item->bounds};
}

void ff_change_log_move(ff_change_log *log, const ff_stage *stage, const ff_batches *batches,
                        const ff_move *moves, size_t count) {
    for (const ff_move *move = moves; move < moves + count; move++) {
        for (size_t at = move->first; at < move->first + move->count; at++) {
            struct ff_caster now = caster_of(log, stage, batches, at);
            if (now.hash != log->casters.items[at].hash) {
                note(log, &log->casters.items[at]);
                note(log, &now);
                log->casters.items[at] = now;
            }
        }
    }
}

// Items come and go in runs. Those at the end that are as they were move to their new places, and
// the places before them are compared one by one.
static void align_ends(ff_change_log *log, const ff_stage *stage, const ff_batches *batches) {
    struct ff_caster *casters = log->casters.items;
    size_t before = log->casters.count;
    size_t now = stage->items.count;
    while (before > 0 && now > 0 &&
           casters[before - 1].hash == caster_of(log, stage, batches, now - 1).hash) {
        before--;
        now--;
    }
    for (size_t gone = now; gone < before; gone++) {
        note(log, &casters[gone]);
    }
    memmove(casters + now, casters + before, (stage->items.count - now) * sizeof *casters);
    for (size_t added = before; added < now; added++) {
        casters[added] = (struct ff_caster){0};
    }
    log->casters.count = stage->items.count;
    ff_change_log_move(log, stage, batches, &(ff_move){.count = (uint32_t)now}, 1);
}

bool ff_change_log_compare(ff_change_log *log, const ff_stage *stage, const ff_batches *batches) {
    if (!ff_array_reserve(&log->batch_hashes, batches->batches.count) ||
        !ff_array_reserve(&log->casters, stage->items.count + 1)) {
        return false;
    }
    for (size_t at = 0; at < batches->batches.count; at++) {
        log->batch_hashes.items[at] = hash_batch(log, batches, &batches->batches.items[at]);
    }
    log->widest = FF_MAX(log->widest, batches->widest);
    align_ends(log, stage, batches);
    return true;
}

void ff_change_log_forget(ff_change_log *log, const void *mesh_or_texture) {
    ff_map_remove(&log->serials, &mesh_or_texture, sizeof mesh_or_texture);
}

void ff_change_log_free(ff_change_log *log) {
    free(log->casters.items);
    free(log->batch_hashes.items);
    free(log->boxes.items);
    ff_map_free(&log->serials);
    *log = (ff_change_log){0};
}

ff_changes ff_changes_since(const ff_change_log *log, uint64_t *seen) {
    uint64_t total = log->forgotten + log->boxes.count;
    ff_changes changes = {.everywhere = *seen < log->forgotten || total - *seen > MOST_BOXES,
                          .widest = log->widest};
    if (!changes.everywhere && *seen < total) {
        changes.boxes.items = log->boxes.items + (*seen - log->forgotten);
        changes.boxes.count = total - *seen;
    }
    *seen = total;
    return changes;
}

// Widens `bounds`, whose x and y are texels, by a box in the light's frame.
static void add_texels(const ff_frustum *map, const ff_box *seen, ff_box *bounds) {
    const double nearest = map->orthographic ? 1 : fmax(seen->min.z, map->near);
    const double farthest = map->orthographic ? 1 : fmax(seen->max.z, map->near);
    ff_vec3 low = FF_VEC3(map->cx, map->cy, 0);
    ff_vec3 high = low;
    for (int axis = 0; axis < 2; axis++) {
        low.at[axis] +=
            map->fx * seen->min.at[axis] / (seen->min.at[axis] < 0 ? nearest : farthest);
        high.at[axis] +=
            map->fx * seen->max.at[axis] / (seen->max.at[axis] > 0 ? nearest : farthest);
    }
    ff_box_add_box(bounds, &(ff_box){low, high});
}

bool ff_changed_texels(const ff_changes *changes, const ff_frustum *map, ff_rect *texels) {
    if (changes->boxes.count == 0) {
        return false;
    }
    const double margin = 2 + changes->widest / 2;
    ff_affine to_light = ff_rigid_inverse(&map->camera_to_world);
    ff_volume volume = ff_volume_of(map, margin);
    volume = ff_volume_before(&volume, &to_light, 0);
    ff_box bounds = FF_EMPTY_BOX;
    for (size_t at = 0; at < changes->boxes.count; at++) {
        const ff_box *box = &changes->boxes.items[at];
        if (!ff_volume_excludes(&volume, box->min, box->max)) {
            ff_box seen = ff_box_transform(box, &to_light);
            add_texels(map, &seen, &bounds);
        }
    }
    double left = fmax(floor(bounds.min.x - margin), 0);
    double top = fmax(floor(bounds.min.y - margin), 0);
    double right = fmin(ceil(bounds.max.x + margin), map->width - 1.0);
    double bottom = fmin(ceil(bounds.max.y + margin), map->height - 1.0);
    if (!(left <= right && top <= bottom)) {
        return false;
    }
    *texels = (ff_rect){(int32_t)left, (int32_t)top, (int32_t)(right - left) + 1,
                        (int32_t)(bottom - top) + 1};
    return true;
}
