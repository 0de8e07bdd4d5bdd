#include "renderer/scene/movers.h"

#include <stdlib.h>

#include "renderer/scene/pose.h"

typedef struct ff_moved_node {
    ff_graph_node *node;
    ff_placement own;
} moved_node;

typedef struct ff_moved_robot {
    ff_graph_node *node;
    FF_LIST(ff_joint_value) own;
    ff_joint_value *joints; // its own and the table's, by name
    size_t joint_count;
    double **values; // of each of the table's columns, among those
} moved_robot;

static ff_graph_node *find(const ff_graph *graph, const char *name, ff_error *error) {
    ff_graph_node *node = ff_graph_find(graph, name);
    if (!node) {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "there is no node \"%.120s\"", name);
    }
    return node;
}

// `movers->nodes` has room for it.
static ff_graph_node *add_node(ff_movers *movers, const ff_graph *graph, const char *name,
                               ff_error *error) {
    ff_graph_node *node = find(graph, name, error);
    if (node) {
        movers->nodes[movers->node_count++] = (moved_node){node, node->entry->node->placement};
    }
    return node;
}

bool ff_movers_move(ff_movers *movers, ff_graph *graph, const ff_node_moves *moves,
                    ff_error *error) {
    movers->nodes = FF_NEW(&movers->arena, moved_node, moves->count);
    if (!movers->nodes) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; at < moves->count; at++) {
        ff_graph_node *node = add_node(movers, graph, moves->items[at].node, error);
        if (!node) {
            return false;
        }
        ff_placement placement = node->entry->node->placement;
        ff_placement_override(&placement, &moves->items[at].placement);
        ff_graph_move(graph, node, &placement);
    }
    return true;
}

static int compare_joints(const void *left, const void *right) {
    return strcmp(((const ff_joint_value *)left)->name, ((const ff_joint_value *)right)->name);
}

static ff_joint_value *find_joint(ff_joint_value *joints, size_t count, const char *name) {
    return bsearch(&(ff_joint_value){name}, joints, count, sizeof *joints, compare_joints);
}

static bool bind_robot(moved_robot *robot, ff_names names, ff_arena *arena) {
    const ff_node *desc = robot->node->entry->node;
    size_t count = robot->own.count = desc->joints.count;
    robot->own.items = desc->joints.items;
    ff_joint_value *joints = robot->joints = FF_NEW(arena, ff_joint_value, count + names.count);
    robot->values = FF_NEW(arena, double *, names.count);
    if (!joints || !robot->values) {
        return false;
    }
    for (size_t at = 0; at < robot->own.count; at++) {
        joints[at] = robot->own.items[at];
    }
    for (size_t at = 0; at < names.count; at++) {
        if (!find_joint(joints, robot->own.count, names.items[at])) {
            joints[count++].name = names.items[at];
        }
    }
    qsort(joints, count, sizeof *joints, compare_joints);
    robot->joint_count = count;
    for (size_t at = 0; at < names.count; at++) {
        robot->values[at] = &find_joint(joints, count, names.items[at])->value;
    }
    return true;
}

static bool find_all(ff_movers *movers, const ff_graph *graph, const ff_pose_table *table,
                     ff_error *error) {
    movers->nodes = FF_NEW(&movers->arena, moved_node, table->nodes.count);
    movers->robots = FF_NEW(&movers->arena, moved_robot, table->joints.count);
    if (!movers->nodes || !movers->robots) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; at < table->nodes.count; at++) {
        if (!add_node(movers, graph, table->nodes.items[at], error)) {
            return false;
        }
    }
    for (size_t at = 0; at < table->joints.count; at++) {
        const ff_joint_columns *columns = &table->joints.items[at];
        moved_robot *robot = &movers->robots[at];
        robot->node = find(graph, columns->node, error);
        if (!robot->node ||
            !(bind_robot(robot, columns->names, &movers->arena) || ff_fail_memory(error))) {
            return false;
        }
    }
    return true;
}

bool ff_movers_bind(ff_movers *movers, const ff_graph *graph, const ff_pose_table *table,
                    ff_error *error) {
    movers->columns = ff_pose_table_columns(table);
    movers->table = find_all(movers, graph, table, error) ? table : NULL;
    return movers->table != NULL;
}

// Bit for bit, as -0 is not 0.
static bool same_numbers(const double *a, const double *b, size_t count) {
    return memcmp((const uint8_t *)a, (const uint8_t *)b, count * sizeof *a) == 0;
}

static void take_pose(ff_graph *graph, ff_graph_node *node, const double pose[FF_POSE_NUMBERS]) {
    const ff_placement *now = &node->entry->node->placement;
    if (now->matrix || !same_numbers(now->position.at, pose, 3) ||
        !same_numbers(now->rotation, pose + 3, 4)) {
        ff_graph_move(graph, node,
                      &(ff_placement){.position = FF_VEC3(pose[0], pose[1], pose[2]),
                                      .rotation = {pose[3], pose[4], pose[5], pose[6]},
                                      .scale = now->scale});
    }
}

static void take_joints(ff_graph *graph, const moved_robot *robot, const double *values,
                        size_t count) {
    bool same = robot->node->entry->node->joints.items == robot->joints;
    for (size_t at = 0; at < count; at++) {
        same &= same_numbers(robot->values[at], &values[at], 1);
        *robot->values[at] = values[at];
    }
    if (!same) {
        ff_graph_set_joints(graph, robot->node, robot->joints, robot->joint_count);
    }
}

void ff_movers_take_row(const ff_movers *movers, ff_graph *graph, uint32_t row) {
    const ff_pose_table *table = movers->table;
    const double *numbers = table->numbers.items + row * movers->columns;
    for (size_t at = 0; at < table->nodes.count; at++, numbers += FF_POSE_NUMBERS) {
        take_pose(graph, movers->nodes[at].node, numbers);
    }
    for (size_t at = 0; at < table->joints.count; at++) {
        take_joints(graph, &movers->robots[at], numbers, table->joints.items[at].names.count);
        numbers += table->joints.items[at].names.count;
    }
}

void ff_movers_put_back(ff_movers *movers, ff_graph *graph) {
    const ff_pose_table *table = movers->table;
    for (size_t at = 0; at < movers->node_count; at++) {
        ff_graph_move(graph, movers->nodes[at].node, &movers->nodes[at].own);
    }
    for (size_t at = 0; table && at < table->joints.count; at++) {
        const moved_robot *robot = &movers->robots[at];
        ff_graph_set_joints(graph, robot->node, robot->own.items, robot->own.count);
    }
    ff_arena_free(&movers->arena);
    *movers = (ff_movers){0};
}
