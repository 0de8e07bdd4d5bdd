// Gives each node its id.
#pragma once

#include "renderer/scene/graph.h"

// Sets `slot.id` of every node with content: its own, an inherited one, or else its automatic one.
// Also finds the largest id and class that can appear in a picture. False if there is no memory.
bool ff_assign_ids(ff_graph *graph, uint32_t *largest_id, uint32_t *largest_class);
