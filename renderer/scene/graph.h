// A scene's nodes as a hierarchy that is brought up to date where it has changed. Nothing here
// recurses, so a chain may be as deep as the scene is large. One thread.
#pragma once

#include "renderer/scene/figure.h"

// What a node has once its ancestors and its group have had their say.
typedef struct {
    ff_affine transform; // into its space
    ff_space space;
    double pixels_per_unit;
    const struct ff_graph_node *id_owner; // the node that gives it an id, or NULL
    uint32_t class_id;
    bool visible, cast_shadows;
    const char *light_setup, *group;
    const ff_visualize *visualize;
} ff_node_state;

// Where a node is on the stage. While `shape` stays the same, it is updated in place.
typedef struct {
    ff_digest shape;
    ff_digest form;     // all else about its items but their places and materials
    ff_digest looks;    // its figure's
    bool staged, broad; // it is in the layout's lists of these names
    uint32_t id, light_setup;
    uint32_t rank, first_object, first_item;
} ff_node_slot;

typedef struct ff_graph_node {
    ff_entry *entry; // NULL if it has been removed, or only been named as a parent
    struct ff_graph_node *parent, *first_child, *next_sibling, *previous_sibling;
    bool stale;         // it is in the graph's `stale` list
    bool content_stale; // its figure may have changed too
    bool listed;        // it is in the graph's `by_name` list
    ff_resource *figure_resource;
    const ff_figure *figure; // NULL without content
    ff_node_state state;
    ff_node_slot slot;
    char name[];
} ff_graph_node;

typedef FF_ARRAY(ff_graph_node *) ff_graph_nodes;

// Starts as {0}.
typedef struct {
    ff_map nodes;
    ff_graph_nodes stale;
    ff_graph_nodes by_name; // all nodes, as of the last update
    ff_graph_nodes updated; // by the last update, parents first
    ff_map users;           // by a material's name, the ff_graph_nodes that name it
    bool users_current;     // that map is made only when a material changes
    bool members_changed;   // nodes came or went; the graph's user clears it
    bool beyond_moves;      // some stale node has changed in more than its placement
    bool only_moved;        // the last update changed nothing but transforms
} ff_graph;

// Entries by name that nodes refer to.
typedef struct {
    ff_map materials, groups;
} ff_graph_context;

void ff_graph_free(ff_graph *graph);
// Takes the entry over, even on failure.
bool ff_graph_put(ff_graph *graph, ff_entry *entry, ff_error *error);
void ff_graph_remove(ff_graph *graph, const char *name);
// NULL unless the scene has this node.
ff_graph_node *ff_graph_find(const ff_graph *graph, const char *name);
// These change one member of a node's entry. What the new value points to is borrowed.
void ff_graph_move(ff_graph *graph, ff_graph_node *node, const ff_placement *placement);
void ff_graph_set_joints(ff_graph *graph, ff_graph_node *node, const ff_joint_value *joints,
                         size_t count);

// Call it after a material has changed. False if there is no memory.
bool ff_graph_touch_material_users(ff_graph *graph, const char *material);
// Call it after a group has changed. It looks at every node.
void ff_graph_touch_group_members(ff_graph *graph);
// Lets go of every figure until the next update.
void ff_graph_unload(ff_graph *graph);

// Costs what has changed. After a failure the same work is still to do.
bool ff_graph_update(ff_graph *graph, ff_library *library, const ff_graph_context *context,
                     ff_error *error);

// A node is drawn once, or once for each of its instances.
static inline size_t ff_node_copies(const ff_graph_node *node) {
    const ff_node *desc = node->entry->node;
    return desc->instances.items ? desc->instances.count : 1;
}

// NULL if the node has no instances.
static inline const ff_instance *ff_node_instance(const ff_graph_node *node, size_t copy) {
    const ff_instance *instances = node->entry->node->instances.items;
    return instances ? &instances[copy] : NULL;
}

// From the figure into the node's space.
static inline ff_affine ff_node_copy_transform(const ff_graph_node *node, size_t copy) {
    const ff_instance *instance = ff_node_instance(node, copy);
    return instance ? ff_affine_multiply(&node->state.transform, &instance->transform)
                    : node->state.transform;
}

// From one of the nodes of its model, in its first copy, to where the node itself is placed.
static inline ff_affine ff_node_part_frame(const ff_graph_node *node, uint32_t part) {
    const ff_affine *frame = &node->figure->parts[part];
    return node->entry->node->instances.count
               ? ff_affine_multiply(&ff_node_instance(node, 0)->transform, frame)
               : *frame;
}
