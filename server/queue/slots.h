// The scenes that a worker will hold once it has read all that was sent.
//
// A new scene replaces one of the first few slots and is sent as a difference from it: most such
// scenes are inline, never come again, and resemble the one before. A scene that comes again after
// it was replaced gets a later slot to itself, within a budget of bytes.
#pragma once

#include "protocol/document/scene.h"
#include "server/wire/message.h"

enum { FF_SHARED_SLOTS = 4 };

// Starts as {0}.
typedef struct {
    ff_scene *scenes[FF_WORLD_SLOTS];
    uint64_t last_use[FF_WORLD_SLOTS];
    uint32_t end; // the slots from this one on are empty
    uint64_t uses;
    uint64_t replaced[FF_WORLD_SLOTS]; // a ring of the lineages that lost their slots
    uint64_t replacements;
} ff_slots;

bool ff_slots_hold_lineage(const ff_slots *slots, const ff_scene *scene);
uint32_t ff_slots_choose(const ff_slots *slots, const ff_scene *scene);
// Retains the scene.
void ff_slots_fill(ff_slots *slots, uint32_t slot, const ff_scene *scene);
// A slot to empty, as its scene is long unused or all exceed the budget; else -1. The scene that
// was used last stays.
int ff_slots_find_surplus(const ff_slots *slots, uint64_t budget);
