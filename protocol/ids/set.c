#include "protocol/ids/set.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void drop_repeats(ff_id_set *set) {
    if (set->ids.count < 2) {
        return;
    }
    uint32_t *ids = set->ids.items;
    qsort(ids, set->ids.count, sizeof *ids, compare_ids);
    size_t kept = 1;
    for (size_t at = 1; at < set->ids.count; at++) {
        if (ids[at] != ids[kept - 1]) {
            ids[kept++] = ids[at];
        }
    }
    set->ids.count = kept;
}

void ff_id_set_add(ff_id_set *set, uint32_t id) {
    if (set->failed || (set->ids.count > 0 && set->ids.items[set->ids.count - 1] == id)) {
        return;
    }
    if (set->ids.count == set->ids.capacity) {
        drop_repeats(set);
        if (!ff_array_reserve(&set->ids, 2 * set->ids.count + 1)) {
            set->failed = true;
            return;
        }
    }
    set->ids.items[set->ids.count++] = id;
}

void ff_id_set_add_list(ff_id_set *set, ff_uint32s ids) {
    for (size_t at = 0; at < ids.count; at++) {
        ff_id_set_add(set, ids.items[at]);
    }
}

static void add_if_given(ff_id_set *set, ff_maybe_uint32 id) {
    if (id.given) {
        ff_id_set_add(set, id.value);
    }
}

void ff_id_set_add_node(ff_id_set *set, const ff_node *node) {
    add_if_given(set, node->id);
    for (size_t at = 0; at < node->instances.count; at++) {
        add_if_given(set, node->instances.items[at].id);
    }
    for (size_t at = 0; at < node->parts.count; at++) {
        add_if_given(set, node->parts.items[at].id);
    }
    for (size_t at = 0; at < node->material_labels.count; at++) {
        add_if_given(set, node->material_labels.items[at].id);
    }
}

bool ff_id_set_finish(ff_id_set *set, ff_arena *arena, ff_uint32s *ids) {
    drop_repeats(set);
    *ids = (ff_uint32s){0};
    bool finished = !set->failed;
    if (finished && set->ids.count > 0) {
        ids->items = ff_arena_copy(arena, set->ids.items, set->ids.count * sizeof *ids->items);
        ids->count = ids->items ? set->ids.count : 0;
        finished = ids->items != NULL;
    }
    free(set->ids.items);
    *set = (ff_id_set){0};
    return finished;
}
