// Nodes that are placed for a while: by a view's moves, or by a batch's table. A table's names are
// looked up once, so a row costs only its numbers.
#pragma once

#include "protocol/pose_table.h"
#include "renderer/scene/graph.h"

// Starts as {0}.
typedef struct {
    const ff_pose_table *table; // NULL unless it is bound
    struct ff_moved_node *nodes;
    size_t node_count;
    struct ff_moved_robot *robots;
    size_t columns;
    ff_arena arena;
} ff_movers;

// Does what a patch with those placements would. They are borrowed as a table is.
bool ff_movers_move(ff_movers *movers, ff_graph *graph, const ff_node_moves *moves,
                    ff_error *error);
// The table is borrowed, and the graph's entries must stay, until ff_movers_put_back.
bool ff_movers_bind(ff_movers *movers, const ff_graph *graph, const ff_pose_table *table,
                    ff_error *error);
// Does what a patch with the row's positions, rotations and joints would.
void ff_movers_take_row(const ff_movers *movers, ff_graph *graph, uint32_t row);
// Every node is as its entry had it again. Call it after a failure too.
void ff_movers_put_back(ff_movers *movers, ff_graph *graph);
