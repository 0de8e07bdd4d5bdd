#include "renderer/gl/geometry/items.h"

#include <stdlib.h>

enum { MOST_MOVES = 1 << 17 };

// The Item of shaders/gl/cull.comp.glsl.
typedef struct {
    ff_affine to_world;
    float color[4];
    uint32_t number; // 1 + its index in the stage
    uint32_t light_setup;
    uint32_t casts;
    uint32_t unused;
    ff_affine object_to_world; // only with `objects`
} item_record;

size_t ff_gl_item_size(const ff_gl_items *items) {
    return items->objects ? sizeof(item_record) : offsetof(item_record, object_to_world);
}

static void write_record(const ff_gl_items *items, const ff_stage *stage, uint32_t index,
                         void *place) {
    const ff_item *item = &stage->items.items[index];
    item_record record = {.to_world = item->to_world,
                          .number = index + 1,
                          .light_setup = item->object->light_setup,
                          .casts = item->object->cast_shadows};
    ff_item_color(item, record.color);
    memcpy(place, &record, offsetof(item_record, object_to_world));
    if (items->objects) {
        memcpy((uint8_t *)place + offsetof(item_record, object_to_world), &item->object->to_world,
               sizeof(ff_affine));
    }
}

static bool write_all(ff_gl_items *items, ff_gl *gl, const ff_prepared *prepared) {
    const ff_stage *stage = prepared->stage;
    size_t size = ff_gl_item_size(items);
    uint8_t *records = calloc(stage->items.count + 1, size);
    if (!records) {
        return false;
    }
    for (uint32_t index = 0; index < stage->items.count; index++) {
        ff_item_place place = prepared->batches.places.items[index];
        if (place.batch != FF_NO_INDEX) {
            write_record(items, stage, index, records + place.rank * size);
        }
    }
    ff_gl_store_buffer(gl, &items->buffer, records, (stage->items.count + 1) * size);
    free(records);
    ff_buffer_free(&items->moved);
    items->order.count = 0;
    return true;
}

static bool note_move(ff_gl_items *items, const ff_prepared *prepared, uint32_t index,
                      uint32_t shot) {
    ff_item_place place = prepared->batches.places.items[index];
    if (place.batch == FF_NO_INDEX) {
        return true;
    }
    void *record = ff_buffer_extend(&items->moved, ff_gl_item_size(items));
    ff_keyed *entry = record ? ff_array_push(&items->order) : NULL;
    if (entry) {
        *entry =
            (ff_keyed){place.rank * FF_MAX_BATCHED_SHOTS + shot, (uint32_t)items->order.count - 1};
        write_record(items, prepared->stage, index, record);
    }
    return entry;
}

bool ff_gl_items_can_follow(const ff_gl_items *items, const ff_stage *stage, bool objects) {
    ff_moves moves;
    if (!ff_moves_since(stage, items->version, &moves) || (objects && !items->objects)) {
        return false;
    }
    size_t count = items->order.count;
    for (size_t at = 0; at < moves.count; at++) {
        count += moves.items[at].count;
    }
    return count <= MOST_MOVES;
}

void ff_gl_items_update(ff_gl_items *items, ff_gl *gl, const ff_prepared *prepared, bool objects,
                        uint32_t shot) {
    const ff_stage *stage = prepared->stage;
    ff_moves moves = {0};
    bool fine = true;
    if (ff_gl_items_can_follow(items, stage, objects)) {
        ff_moves_since(stage, items->version, &moves);
    } else {
        items->objects = objects;
        fine = write_all(items, gl, prepared);
    }
    for (size_t at = 0; at < moves.count; at++) {
        for (uint32_t next = 0; fine && next < moves.items[at].count; next++) {
            fine = note_move(items, prepared, moves.items[at].first + next, shot);
        }
    }
    items->version = ff_gl_require(gl, fine) ? (ff_stage_version){stage->form, stage->revision}
                                             : (ff_stage_version){0};
}

void ff_gl_items_send_moves(ff_gl_items *items, ff_gl *gl) {
    if (items->order.count > 0 && ff_gl_require(gl, ff_sort_keyed(&items->order))) {
        ff_gl_fill_buffer(gl, &items->moved_buffer, items->moved.data, items->moved.size);
        ff_gl_fill_buffer(gl, &items->order_buffer, items->order.items,
                          items->order.count * sizeof *items->order.items);
    }
}

// Keeps only each item's last move, keyed by its rank, and returns their records in that order.
static ff_buffer keep_last_moves(ff_gl_items *items) {
    size_t size = ff_gl_item_size(items);
    ff_keyed *order = items->order.items;
    ff_buffer records = {0};
    size_t kept = 0;
    for (size_t at = 0; at < items->order.count; at++) {
        uint32_t rank = order[at].key / FF_MAX_BATCHED_SHOTS;
        if (at + 1 == items->order.count || order[at + 1].key / FF_MAX_BATCHED_SHOTS != rank) {
            ff_buffer_append(&records, items->moved.data + order[at].index * size, size);
            order[kept++].key = rank;
        }
    }
    items->order.count = kept;
    return records;
}

// The device copies them, neighbours together, so nothing waits for the culling to end.
void ff_gl_items_settle(ff_gl_items *items, ff_gl *gl) {
    size_t size = ff_gl_item_size(items);
    ff_buffer records = keep_last_moves(items);
    const ff_keyed *order = items->order.items;
    if (ff_gl_require(gl, !records.failed) && records.size > 0 && !gl->failed) {
        ff_gl_fill_buffer(gl, &items->moved_buffer, records.data, records.size);
        for (size_t first = 0, end = 1; first < items->order.count; first = end++) {
            while (end < items->order.count && order[end].key == order[end - 1].key + 1) {
                end++;
            }
            glCopyNamedBufferSubData(items->moved_buffer, items->buffer, (GLintptr)(first * size),
                                     (GLintptr)(order[first].key * size),
                                     (GLsizeiptr)((end - first) * size));
        }
    }
    ff_buffer_free(&records);
    ff_buffer_truncate(&items->moved, 0);
    items->order.count = 0;
}

void ff_gl_items_free(ff_gl_items *items, ff_gl *gl) {
    ff_gl_delete_buffer(gl, &items->buffer);
    ff_gl_delete_buffer(gl, &items->moved_buffer);
    ff_gl_delete_buffer(gl, &items->order_buffer);
    ff_buffer_free(&items->moved);
    free(items->order.items);
}
