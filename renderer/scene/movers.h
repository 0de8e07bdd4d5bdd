// The nodes that a batch's table poses. Names are looked up once, so a row costs only its numbers.
#pragma once

#include "protocol/pose_table.h"
#include "renderer/scene/graph.h"

// Starts as {0}.
typedef struct {
    const ff_pose_table *table; // NULL unless it is bound
    struct ff_moved_node *nodes;
    struct ff_moved_robot *robots;
    size_t columns;
    ff_arena arena;
} ff_movers;

// The table is borrowed, and the graph's entries must stay, until ff_movers_unbind.
bool ff_movers_bind(ff_movers *movers, const ff_graph *graph, const ff_pose_table *table,
                    ff_error *error);
// Does what a patch with the row's positions, rotations and joints would.
void ff_movers_take_row(const ff_movers *movers, ff_graph *graph, uint32_t row);
// Puts every node back as its entry had it.
void ff_movers_unbind(ff_movers *movers, ff_graph *graph);
