#include "server/queue/slots.h"

// A scene of this size is kept for twice as long as an empty one.
enum { COSTLY_SCENE = 16 << 10 };

// What a worker makes of a node, beside its entry.
enum { NODE_BYTES = 1 << 10 };

// Nothing tells of a scene that will not come again, so it loses its own slot after this many
// slices of others.
enum { MOST_IDLE_USES = 4 * FF_WORLD_SLOTS };

static int find_lineage(const ff_slots *slots, const ff_scene *scene) {
    for (uint32_t slot = 0; slot < slots->end; slot++) {
        const ff_scene *held = slots->scenes[slot];
        if (held && ff_scene_lineage(held) == ff_scene_lineage(scene)) {
            return (int)slot;
        }
    }
    return -1;
}

bool ff_slots_hold_lineage(const ff_slots *slots, const ff_scene *scene) {
    return find_lineage(slots, scene) >= 0;
}

static bool was_replaced(const ff_slots *slots, const ff_scene *scene) {
    uint64_t lineage = ff_scene_lineage(scene);
    bool found = false;
    for (size_t at = 0; at < FF_WORLD_SLOTS; at++) {
        found |= slots->replaced[at] == lineage;
    }
    return found;
}

// The longest unused for its size, so that a run of small inline scenes spares a large stored one.
static uint32_t find_cheapest(const ff_slots *slots, uint32_t first, uint32_t end) {
    uint32_t cheapest = first;
    double highest = 0;
    for (uint32_t slot = first; slot < end; slot++) {
        if (!slots->scenes[slot]) {
            return slot;
        }
        double age = (double)(slots->uses - slots->last_use[slot] + 1);
        double score = age / (double)(COSTLY_SCENE + ff_scene_size(slots->scenes[slot]));
        if (score > highest) {
            highest = score;
            cheapest = slot;
        }
    }
    return cheapest;
}

uint32_t ff_slots_choose(const ff_slots *slots, const ff_scene *scene) {
    int related = find_lineage(slots, scene);
    if (related >= 0) {
        return (uint32_t)related;
    }
    return was_replaced(slots, scene) ? find_cheapest(slots, FF_SHARED_SLOTS, FF_WORLD_SLOTS)
                                      : find_cheapest(slots, 0, FF_SHARED_SLOTS);
}

void ff_slots_fill(ff_slots *slots, uint32_t slot, const ff_scene *scene) {
    ff_scene *before = slots->scenes[slot];
    if (before && ff_scene_lineage(before) != ff_scene_lineage(scene)) {
        slots->replaced[slots->replacements++ % FF_WORLD_SLOTS] = ff_scene_lineage(before);
    }
    slots->scenes[slot] = ff_scene_retain(scene);
    slots->last_use[slot] = ++slots->uses;
    ff_scene_release(&before);
    slots->end = FF_MAX(slots->end, slot + 1);
    while (!slots->scenes[slots->end - 1]) {
        slots->end--;
    }
}

int ff_slots_find_surplus(const ff_slots *slots, uint64_t budget) {
    uint64_t bytes = 0;
    int oldest = -1;
    uint64_t oldest_use = slots->uses;
    for (uint32_t slot = 0; slot < slots->end; slot++) {
        const ff_scene *scene = slots->scenes[slot];
        if (!scene) {
            continue;
        }
        if (slot >= FF_SHARED_SLOTS && slots->uses - slots->last_use[slot] > MOST_IDLE_USES) {
            return (int)slot;
        }
        bytes += ff_scene_memory(scene) + NODE_BYTES * ff_scene_count(scene, FF_ENTRY_NODE);
        if (slots->last_use[slot] < oldest_use) {
            oldest_use = slots->last_use[slot];
            oldest = (int)slot;
        }
    }
    return bytes > budget ? oldest : -1;
}
