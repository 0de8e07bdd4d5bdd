// What places nodes without changing the scene that holds them, as plain, checked structs: the
// rows of a batch, and a view's patch that does nothing else.
#pragma once

#include "protocol/scene.h"

// The parts of the placement that are given replace the node's.
typedef struct {
    const char *node;
    ff_placement placement;
} ff_node_move;

typedef FF_LIST(ff_node_move) ff_node_moves;

// x, y and z, then a quaternion's x, y, z and w.
enum { FF_POSE_NUMBERS = 7 };

// The views that are drawn of each row.
enum { FF_MOST_ROW_VIEWS = 64 };

typedef struct {
    const char *node;
    ff_names names;
} ff_joint_columns;

// A row is a pose for each of `nodes`, then a value for each name of each of `joints`.
typedef struct {
    ff_names nodes;
    FF_LIST(ff_joint_columns) joints;
    uint32_t rows;
    ff_doubles numbers;
} ff_pose_table;

static inline size_t ff_pose_table_columns(const ff_pose_table *table) {
    size_t columns = FF_POSE_NUMBERS * table->nodes.count;
    for (size_t at = 0; at < table->joints.count; at++) {
        columns += table->joints.items[at].names.count;
    }
    return columns;
}
