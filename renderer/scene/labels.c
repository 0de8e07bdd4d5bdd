#include "renderer/scene/labels.h"

#include "renderer/scene/id_set.h"

static void add_given_ids(ff_id_set *set, const ff_graph_node *node, const ff_figure **previous) {
    const ff_node *desc = node->entry->node;
    if (desc->id.given) {
        ff_id_set_add(set, desc->id.value);
    }
    for (size_t at = 0; at < desc->instances.count; at++) {
        if (desc->instances.items[at].id.given) {
            ff_id_set_add(set, desc->instances.items[at].id.value);
        }
    }
    if (node->figure && node->figure != *previous) {
        ff_id_set_add_list(set, node->figure->mesh_ids);
        ff_id_set_add_list(set, node->figure->part_ids);
        *previous = node->figure;
    }
}

// The lowest id after `latest` that is not in `taken`, whose front is used up on the way.
static uint32_t next_free(uint32_t latest, ff_uint32s *taken) {
    uint32_t id = latest + 1;
    for (; taken->count > 0 && taken->items[0] <= id; taken->items++, taken->count--) {
        id += taken->items[0] == id;
    }
    return id;
}

bool ff_assign_ids(ff_graph *graph, uint32_t *largest_id, uint32_t *largest_class) {
    ff_id_set set = {0};
    const ff_figure *previous = NULL;
    for (size_t at = 0; at < graph->by_name.count; at++) {
        add_given_ids(&set, graph->by_name.items[at], &previous);
    }
    ff_arena arena = {0};
    ff_uint32s taken;
    if (!ff_id_set_finish(&set, &arena, &taken)) {
        return false;
    }
    *largest_id = taken.count ? taken.items[taken.count - 1] : 0;
    *largest_class = 0;
    uint32_t latest = 0;
    for (size_t at = 0; at < graph->by_name.count; at++) {
        ff_graph_node *node = graph->by_name.items[at];
        if (!node->figure) {
            continue;
        }
        if (node->state.id_owner) {
            node->slot.id = node->state.id_owner->entry->node->id.value;
        } else {
            node->slot.id = latest = next_free(latest, &taken);
        }
        *largest_class = FF_MAX(*largest_class, node->state.class_id);
        *largest_class = FF_MAX(*largest_class, node->figure->largest_class);
    }
    *largest_id = FF_MAX(*largest_id, latest);
    ff_arena_free(&arena);
    return true;
}
