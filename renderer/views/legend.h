// From the items that pixels show to `id`, `class`, `primitive` and the list of objects.
#pragma once

#include "renderer/scene/id_set.h"
#include "renderer/views/runs.h"
#include "renderer/views/take.h"

// What a pixel shows.
typedef struct {
    const ff_item *item; // NULL: nothing
    uint32_t element;    // 0 if the framebuffer has none
} ff_hit;

static inline ff_hit ff_hit_at(const ff_framebuffer *framebuffer, const ff_layout *layout,
                               size_t index) {
    uint32_t item = ff_number_at(framebuffer, FF_LAYER_ITEM, index, layout->items.count + 1);
    ff_hit hit = {item ? &layout->items.items[item - 1] : NULL};
    if (hit.item && framebuffer->layers[FF_LAYER_ELEMENT]) {
        hit.element = ff_number_at(framebuffer, FF_LAYER_ELEMENT, index,
                                   ff_mesh_element_count(hit.item->mesh));
    }
    return hit;
}

// A mesh's own id wins, unless it is the reserved 0.
static inline uint32_t ff_hit_id(ff_hit hit) {
    const ff_mesh *mesh = hit.item->mesh;
    uint32_t own = ff_mesh_has_ids(mesh) ? ff_mesh_id(mesh, hit.element) : 0;
    return own ? own : hit.item->id;
}

// What tells one object from another. It has no padding.
typedef struct {
    uint32_t id;
    uint32_t class_id;         // 0 unless ids are split
    const ff_object *instance; // NULL unless ids are split and the object is one of its own
} ff_object_key;

// Where ids are split, instances that take their id from an ancestor stay parts of that object.
ff_object_key ff_object_key_of(const ff_item *item, uint32_t id, bool split);
// By id, then by instance, then by class.
int ff_compare_object_keys(const ff_object_key *a, const ff_object_key *b);

// One for each object.
typedef struct {
    ff_object_key key;
    ff_object_report report;
    const ff_item *item; // the first that belongs to it
    int32_t right;       // of its box
    ff_runs runs;        // its visible mask, while that is traced
} ff_legend_entry;

// Starts as {0}, but for `split`.
typedef struct {
    bool split;
    ff_arena arena;
    ff_map by_key;
} ff_legend;

void ff_legend_free(ff_legend *legend);

// The entry of the item's surfaces with this id, added if it is new. NULL if there is no memory.
ff_legend_entry *ff_legend_enter(ff_legend *legend, uint32_t id, const ff_item *item);

// Writes the label planes of the whole target, which uses up the framebuffer's items and elements.
// Counts the pixels of each object into `legend`, unless that is NULL. False if there is no memory.
bool ff_write_labels(const ff_take *take, ff_legend *legend);

// Puts the objects in the frame's report. False if there is no memory.
bool ff_legend_report(ff_legend *legend, ff_take *take, ff_error *error);
