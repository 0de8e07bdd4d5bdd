// From the items that pixels show to `id`, `class`, `primitive` and the list of objects.
#pragma once

#include "renderer/scene/id_set.h"
#include "renderer/views/take.h"

// What a pixel shows.
typedef struct {
    const ff_item *item; // NULL: nothing
    uint32_t element;    // 0 if the plate has none
} ff_hit;

static inline ff_hit ff_hit_at(const ff_plate *plate, const ff_layout *layout, size_t index) {
    uint32_t item = ((const uint32_t *)plate->layers[FF_LAYER_ITEM])[index];
    const uint32_t *elements = plate->layers[FF_LAYER_ELEMENT];
    return item ? (ff_hit){&layout->items.items[item - 1], elements ? elements[index] : 0}
                : (ff_hit){0};
}

// A mesh's own id wins, unless it is the reserved 0.
static inline uint32_t ff_hit_id(ff_hit hit) {
    const ff_mesh *mesh = hit.item->mesh;
    uint32_t own = ff_mesh_has_ids(mesh) ? ff_mesh_id(mesh, hit.element) : 0;
    return own ? own : hit.item->id;
}

// One for each id.
typedef struct {
    ff_object_report report;
    const ff_item *item; // the first that has the id
    int32_t right;       // of its box
} ff_legend_entry;

// Starts as {0}.
typedef struct {
    ff_arena arena;
    ff_map by_id;
} ff_legend;

void ff_legend_free(ff_legend *legend);

// The id's entry, added if it is new. NULL if there is no memory.
ff_legend_entry *ff_legend_enter(ff_legend *legend, uint32_t id, const ff_item *item);

// Writes the label planes of the whole target, which uses up the plate's items and elements.
// Counts the pixels of each id into `legend`, unless that is NULL. False if there is no memory.
bool ff_write_labels(const ff_take *take, ff_legend *legend);

// Puts the objects in the frame's report. False if there is no memory.
bool ff_legend_report(const ff_legend *legend, ff_take *take, ff_error *error);
