#include "renderer/scene/labels.h"

#include "renderer/scene/id_set.h"

typedef struct {
    ff_uint32s written; // the ids that the scene's document gives
    ff_uint32s taken;   // those, and the ids in its models' files
} given_ids;

static bool list_given_ids(const ff_graph *graph, ff_arena *arena, given_ids *given) {
    ff_id_set written = {0};
    ff_id_set taken = {0};
    const ff_figure *previous = NULL;
    for (size_t at = 0; at < graph->by_name.count; at++) {
        const ff_graph_node *node = graph->by_name.items[at];
        const ff_node *desc = node->entry->node;
        ff_id_set_add_node(&written, desc);
        if (node->figure && node->figure != previous) {
            ff_id_set_add_list(desc->asset ? &taken : &written, node->figure->mesh_ids);
            previous = node->figure;
        }
    }
    bool listed = ff_id_set_finish(&written, arena, &given->written);
    ff_id_set_add_list(&taken, given->written);
    return ff_id_set_finish(&taken, arena, &given->taken) && listed;
}

// How many of the ascending `ids` come before the free id of that rank or, with a `step` of 0, are
// below that value. A list's 0 is no id.
static uint32_t count_before(ff_uint32s ids, uint64_t value, uint64_t step) {
    size_t first = ids.count > 0 && ids.items[0] == 0;
    size_t low = first;
    for (size_t high = ids.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ids.items[middle] < value + step * (middle - first + 1)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint32_t)(low - first);
}

static bool holds(ff_uint32s ids, uint32_t id) {
    return count_before(ids, (uint64_t)id + 1, 0) > count_before(ids, id, 0);
}

// A scene passes over the ids that its models' descriptions list. Those leave out large ids, and
// the descriptions of earlier versions have none.
static bool meets_models_ids(const ff_graph *graph, const given_ids *given) {
    size_t count = given->taken.count > given->written.count ? graph->by_name.count : 0;
    for (size_t at = 0; at < count; at++) {
        const ff_graph_node *node = graph->by_name.items[at];
        uint32_t id = node->entry->node->automatic_id;
        if (node->figure && !node->state.id_owner && holds(given->taken, id) &&
            !holds(given->written, id)) {
            return true;
        }
    }
    return false;
}

// The nth id that the document leaves free becomes the nth that the models leave free too.
static uint32_t avoid_models_ids(const given_ids *given, uint32_t id) {
    uint32_t rank = id - count_before(given->written, id, 0);
    return rank + count_before(given->taken, rank, 1);
}

bool ff_assign_ids(ff_graph *graph, uint32_t *largest_id, uint32_t *largest_class) {
    ff_arena arena = {0};
    given_ids given;
    bool listed = list_given_ids(graph, &arena, &given);
    bool avoids = listed && meets_models_ids(graph, &given);
    *largest_id = given.taken.count ? given.taken.items[given.taken.count - 1] : 0;
    *largest_class = 0;
    for (size_t at = 0; listed && at < graph->by_name.count; at++) {
        ff_graph_node *node = graph->by_name.items[at];
        if (!node->figure) {
            continue;
        }
        const ff_graph_node *owner = node->state.id_owner;
        uint32_t automatic = node->entry->node->automatic_id;
        node->slot.id = owner    ? owner->entry->node->id.value
                        : avoids ? avoid_models_ids(&given, automatic)
                                 : automatic;
        *largest_id = FF_MAX(*largest_id, node->slot.id);
        *largest_class = FF_MAX(*largest_class, node->state.class_id);
        *largest_class = FF_MAX(*largest_class, node->figure->largest_class);
    }
    ff_arena_free(&arena);
    return listed;
}
