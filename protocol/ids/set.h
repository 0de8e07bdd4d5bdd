// Gathers object ids into a sorted list without repeats.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/scene.h"

// Starts as {0}. Failure is sticky.
typedef struct {
    FF_ARRAY(uint32_t) ids;
    bool failed;
} ff_id_set;

void ff_id_set_add(ff_id_set *set, uint32_t id);
void ff_id_set_add_list(ff_id_set *set, ff_uint32s ids);
// Adds the ids that a node gives to itself, its instances and its parts.
void ff_id_set_add_node(ff_id_set *set, const ff_node *node);
// Puts the ids in `arena` and frees the set. False if memory ran out at any step.
bool ff_id_set_finish(ff_id_set *set, ff_arena *arena, ff_uint32s *ids);
