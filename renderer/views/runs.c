#include "renderer/views/runs.h"

static bool push(ff_runs *runs, uint32_t length) {
    uint32_t *slot = ff_array_push(&runs->lengths);
    if (slot) {
        *slot = length;
    }
    return slot != NULL;
}

bool ff_runs_add(ff_runs *runs, uint32_t place) {
    bool continues = runs->lengths.count > 0 && place == runs->end;
    if (!continues && !(push(runs, place - runs->end) && push(runs, 0))) {
        return false;
    }
    runs->lengths.items[runs->lengths.count - 1]++;
    runs->end = place + 1;
    return true;
}

bool ff_runs_finish(ff_runs *runs, uint32_t total, ff_arena *arena, ff_uint32s *mask) {
    if (runs->end < total && !push(runs, total - runs->end)) {
        return false;
    }
    mask->count = runs->lengths.count;
    mask->items = ff_arena_copy(arena, runs->lengths.items, mask->count * sizeof(uint32_t));
    runs->lengths.count = 0;
    runs->end = 0;
    return mask->items != NULL;
}
