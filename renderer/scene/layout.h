// Flattens a graph into the stage's objects and items, in name order. A change that leaves every
// node its place costs only the nodes that changed; any other lays them all out again.
#pragma once

#include "renderer/scene/box_tree.h"
#include "renderer/scene/graph.h"
#include "renderer/scene/spaces.h"
#include "renderer/scene/stage.h"

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_item) items;
    FF_ARRAY(ff_object) objects;
    ff_graph_nodes staged;    // the nodes that have items
    ff_graph_nodes following; // those of them that depend on the camera
    ff_graph_nodes broad;     // those in the world whose few triangles span a long way
    ff_graph_nodes lamps;     // visible nodes whose models hold lights
    ff_graph_nodes flat;      // visible 2D nodes, in drawing order
    ff_graph_nodes flawed;    // the first visible node of each model that has warnings
    ff_graph_nodes lettered;  // visible nodes that have a lettering
    ff_box_tree bounds;       // a leaf for each staged node, whatever the camera
    ff_map setups;            // 1 + the number of each light setup that has lights
    uint32_t setup_count;
    uint32_t largest_id, largest_class;
    bool mesh_ids;         // some mesh has ids of its own
    uint64_t revision;     // changes with the nodes, but not with the camera
    uint64_t form, makeup; // these four are as a stage's
    FF_ARRAY(ff_move) moves;
    uint64_t moves_since;
    ff_digest groups; // the filter that it was laid out for
    bool current;     // clear it to have everything laid out again
} ff_layout;

typedef FF_ARRAY(const ff_entry *) ff_entry_list;

void ff_layout_free(ff_layout *layout);

static inline uint64_t ff_layout_bytes(const ff_layout *layout) {
    return layout->items.capacity * sizeof(ff_item) + layout->objects.capacity * sizeof(ff_object);
}

// Follows ff_graph_update. `lights` are the scene's, by name; `groups` is the view's filter.
bool ff_layout_update(ff_layout *layout, ff_graph *graph, const ff_entry_list *lights,
                      ff_names groups, ff_error *error);

// Places the nodes that depend on the camera, and returns the box around all items.
ff_box ff_layout_face(ff_layout *layout, const ff_viewer *viewer);

// The number of a setup that has lights.
uint32_t ff_layout_setup(const ff_layout *layout, const char *name);

// The node of one of the layout's objects.
static inline const ff_graph_node *ff_object_node(const ff_object *object) {
    return (const ff_graph_node *)(object->node - offsetof(ff_graph_node, name));
}

// The piece of its node's figure that one of the layout's items shows.
static inline const ff_piece *ff_item_piece(const ff_layout *layout, const ff_item *item) {
    const ff_graph_node *node = ff_object_node(item->object);
    size_t index = (size_t)(item - layout->items.items) - node->slot.first_item;
    return &node->figure->pieces.items[index % node->figure->pieces.count];
}

// How far a copy of a node that turns to the camera can reach from its position.
double ff_turning_reach(const ff_graph_node *node, const ff_affine *transform);
