#include "renderer/scene/graph.h"

#include <stdlib.h>

#include "renderer/scene/material_users.h"
#include "renderer/scene/pose.h"

static void free_node(ff_graph_node *node) {
    ff_resource_release(&node->figure_resource);
    free(node->entry);
    free(node);
}

void ff_graph_free(ff_graph *graph) {
    size_t cursor = 0;
    for (ff_graph_node *node; (node = ff_map_next(&graph->nodes, &cursor));) {
        free_node(node);
    }
    ff_map_free(&graph->nodes);
    ff_material_users_free(&graph->users);
    free(graph->stale.items);
    free(graph->by_name.items);
    free(graph->updated.items);
    *graph = (ff_graph){0};
}

// The list has room for every node, so this cannot fail.
static void list_as_stale(ff_graph *graph, ff_graph_node *node) {
    if (!node->stale) {
        node->stale = true;
        graph->stale.items[graph->stale.count++] = node;
    }
}

static void touch(ff_graph *graph, ff_graph_node *node) {
    graph->beyond_moves = true;
    list_as_stale(graph, node);
}

static ff_graph_node *find_or_add(ff_graph *graph, const char *name) {
    ff_graph_node *node = ff_map_get(&graph->nodes, FF_KEY(name));
    if (node) {
        return node;
    }
    size_t size = strlen(name) + 1;
    node = calloc(1, sizeof *node + size);
    if (!node || !ff_array_reserve(&graph->stale, graph->nodes.count + 1) ||
        !ff_map_put(&graph->nodes, FF_KEY(name), node)) {
        free(node);
        return NULL;
    }
    memcpy(node->name, name, size);
    touch(graph, node);
    return node;
}

static void set_parent(ff_graph *graph, ff_graph_node *node, ff_graph_node *parent) {
    ff_graph_node *old = node->parent;
    if (old == parent) {
        return;
    }
    if (old) {
        *(node->previous_sibling ? &node->previous_sibling->next_sibling : &old->first_child) =
            node->next_sibling;
        if (node->next_sibling) {
            node->next_sibling->previous_sibling = node->previous_sibling;
        }
    }
    node->parent = parent;
    node->previous_sibling = NULL;
    node->next_sibling = parent ? parent->first_child : NULL;
    if (node->next_sibling) {
        node->next_sibling->previous_sibling = node;
    }
    if (parent) {
        parent->first_child = node;
    }
    touch(graph, node);
}

bool ff_graph_put(ff_graph *graph, ff_entry *entry, ff_error *error) {
    const char *parent_name = entry->node->parent;
    ff_graph_node *node = find_or_add(graph, entry->name);
    ff_graph_node *parent = parent_name ? find_or_add(graph, parent_name) : NULL;
    if (!node || (parent_name && !parent)) {
        free(entry);
        return ff_fail_memory(error);
    }
    graph->users_current = graph->users_current && node->entry &&
                           ff_names_same_materials(node->entry->node, entry->node);
    free(node->entry);
    node->entry = entry;
    node->content_stale = true;
    set_parent(graph, node, parent);
    touch(graph, node);
    return true;
}

void ff_graph_remove(ff_graph *graph, const char *name) {
    ff_graph_node *node = ff_map_get(&graph->nodes, FF_KEY(name));
    if (node) {
        free(node->entry);
        node->entry = NULL;
        set_parent(graph, node, NULL);
        touch(graph, node);
    }
}

ff_graph_node *ff_graph_find(const ff_graph *graph, const char *name) {
    ff_graph_node *node = ff_map_get(&graph->nodes, FF_KEY(name));
    return node && node->entry ? node : NULL;
}

void ff_graph_move(ff_graph *graph, ff_graph_node *node, const ff_placement *placement) {
    ((ff_node *)node->entry->node)->placement = *placement;
    list_as_stale(graph, node);
}

void ff_graph_set_joints(ff_graph *graph, ff_graph_node *node, const ff_joint_value *joints,
                         size_t count) {
    ff_node *desc = (ff_node *)node->entry->node;
    desc->joints.items = joints;
    desc->joints.count = count;
    node->content_stale = true;
    touch(graph, node);
}

// Of the nodes of the last update: any others are stale already.
static bool list_material_users(ff_graph *graph) {
    ff_material_users_free(&graph->users);
    for (size_t at = 0; at < graph->by_name.count; at++) {
        ff_graph_node *node = graph->by_name.items[at];
        if (node->entry && !ff_material_users_add(&graph->users, node->entry->node, node)) {
            return false;
        }
    }
    graph->users_current = true;
    return true;
}

bool ff_graph_touch_material_users(ff_graph *graph, const char *material) {
    if (graph->by_name.count == 0) {
        return true;
    }
    if (!graph->users_current && !list_material_users(graph)) {
        return false;
    }
    const ff_material_users *users = ff_map_get(&graph->users, FF_KEY(material));
    for (size_t at = 0; users && at < users->count; at++) {
        ff_graph_node *node = users->items[at];
        node->content_stale = true;
        touch(graph, node);
    }
    return true;
}

void ff_graph_touch_group_members(ff_graph *graph) {
    for (size_t at = 0; at < graph->by_name.count; at++) {
        ff_graph_node *node = graph->by_name.items[at];
        if (node->entry && node->entry->node->group) {
            touch(graph, node);
        }
    }
}

void ff_graph_unload(ff_graph *graph) {
    size_t cursor = 0;
    for (ff_graph_node *node; (node = ff_map_next(&graph->nodes, &cursor));) {
        ff_resource_release(&node->figure_resource);
        node->figure = NULL;
        node->content_stale = true;
        touch(graph, node);
    }
}

// Of several faulty nodes the first by name is reported, whatever order they came in.
typedef struct {
    const ff_graph_node *node;
    ff_error *error;
} first_fault;

static void note_fault(first_fault *fault, const ff_graph_node *node, const ff_error *error) {
    if (!fault->node || strcmp(node->name, fault->node->name) < 0) {
        fault->node = node;
        *fault->error = *error;
        ff_error_prefix(fault->error, "%s", node->name);
        ff_error_prefix(fault->error, "nodes");
        ff_error_prefix(fault->error, "scene");
    }
}

static bool load_figure(ff_graph_node *node, ff_library *library, const ff_map *materials,
                        ff_error *error) {
    const ff_node *desc = node->entry->node;
    ff_resource *figure = NULL;
    if (desc->content != FF_CONTENT_NONE) {
        figure = ff_figure_obtain(library, desc, materials, error);
        if (!figure) {
            return false;
        }
    }
    ff_resource_release(&node->figure_resource);
    node->figure_resource = figure;
    node->figure = figure ? figure->value : NULL;
    node->content_stale = false;
    return true;
}

// Goes on after a failure, so that the library notes all missing packs.
static bool load_figures(ff_graph *graph, ff_library *library, const ff_map *materials,
                         ff_error *error) {
    first_fault fault = {.error = error};
    for (size_t at = 0; at < graph->stale.count; at++) {
        ff_graph_node *node = graph->stale.items[at];
        ff_error problem;
        if (node->entry && node->content_stale &&
            !load_figure(node, library, materials, &problem)) {
            note_fault(&fault, node, &problem);
        }
    }
    return !fault.node;
}

// Lists the stale nodes and all below them in `updated`, parents first. Nodes whose ancestry does
// not end at a root are left out.
static void order_stale(ff_graph *graph) {
    for (size_t at = 0; at < graph->stale.count; at++) {
        for (ff_graph_node *child = graph->stale.items[at]->first_child; child;
             child = child->next_sibling) {
            list_as_stale(graph, child);
        }
    }
    ff_graph_nodes *updated = &graph->updated;
    for (size_t at = 0; at < graph->stale.count; at++) {
        ff_graph_node *node = graph->stale.items[at];
        if (node->entry && (!node->parent || !node->parent->stale)) {
            updated->items[updated->count++] = node;
        }
    }
    for (size_t at = 0; at < updated->count; at++) {
        for (ff_graph_node *child = updated->items[at]->first_child; child;
             child = child->next_sibling) {
            updated->items[updated->count++] = child;
        }
    }
}

static bool check_ancestry(ff_graph *graph, ff_error *error) {
    for (size_t at = 0; at < graph->updated.count; at++) {
        graph->updated.items[at]->stale = false;
    }
    first_fault fault = {.error = error};
    for (size_t at = 0; at < graph->stale.count; at++) {
        const ff_graph_node *node = graph->stale.items[at];
        if (node->stale && node->entry) {
            ff_error problem;
            ff_error_set(&problem, FF_ERR_UNKNOWN_REFERENCE,
                         "the parent \"%s\" of \"%s\" does not lead to a root: a node is missing, "
                         "or parents form a cycle",
                         node->parent->name, node->name);
            ff_error_prefix(&problem, "parent");
            note_fault(&fault, node, &problem);
        }
    }
    for (size_t at = 0; fault.node && at < graph->updated.count; at++) {
        graph->updated.items[at]->stale = true;
    }
    return !fault.node;
}

static bool check_parts(const ff_graph *graph, ff_error *error) {
    first_fault fault = {.error = error};
    for (size_t at = 0; at < graph->updated.count; at++) {
        const ff_graph_node *node = graph->updated.items[at];
        const char *part = node->entry->node->part;
        if (part && node->parent &&
            ff_figure_find_part(node->parent->figure, part) == FF_NO_INDEX) {
            ff_error problem;
            ff_error_set(&problem, FF_ERR_UNKNOWN_REFERENCE, "the parent \"%s\" has no part \"%s\"",
                         node->parent->name, part);
            ff_error_prefix(&problem, "part");
            note_fault(&fault, node, &problem);
        }
    }
    return !fault.node;
}

static void apply_group(ff_node_state *state, const ff_node *desc, const ff_map *groups) {
    const ff_entry *entry = state->group ? ff_map_get(groups, FF_KEY(state->group)) : NULL;
    if (!entry) {
        return;
    }
    const ff_group *group = entry->group;
    state->visible &= group->visible;
    state->cast_shadows = group->cast_shadows != FF_NO;
    state->visualize = group->visualize;
    // Further down, the setup has been handed on, unless a node on the way has replaced it.
    if (desc->group && group->light_setup) {
        state->light_setup = group->light_setup;
    }
}

// From the part that a node rides on into its parent. The parent's `unit` moves it and does not
// scale it.
static ff_affine part_frame(const ff_graph_node *node) {
    const ff_graph_node *parent = node->parent;
    ff_affine frame =
        ff_node_part_frame(parent, ff_figure_find_part(parent->figure, node->entry->node->part));
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            frame.rows[row][column] /= parent->entry->node->unit;
        }
    }
    return frame;
}

static const ff_node_state *state_above(const ff_graph_node *node) {
    static const ff_node_state root = {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                       .space = FF_SPACE_WORLD,
                                       .pixels_per_unit = 1,
                                       .visible = true,
                                       .light_setup = "default"};
    return node->parent ? &node->parent->state : &root;
}

static ff_affine transform_of(const ff_graph_node *node) {
    const ff_node *desc = node->entry->node;
    ff_affine local = ff_placement_matrix(&desc->placement);
    if (desc->part && node->parent) {
        ff_affine frame = part_frame(node);
        local = ff_affine_multiply(&frame, &local);
    }
    return ff_affine_multiply(&state_above(node)->transform, &local);
}

static void resolve(ff_graph_node *node, const ff_map *groups) {
    const ff_node_state *above = state_above(node);
    const ff_node *desc = node->entry->node;
    ff_node_state *state = &node->state;
    *state =
        (ff_node_state){.transform = transform_of(node),
                        .space = desc->space != FF_SPACE_INHERITED ? desc->space : above->space,
                        .pixels_per_unit = desc->pixels_per_unit.given ? desc->pixels_per_unit.value
                                                                       : above->pixels_per_unit,
                        .id_owner = desc->id.given ? node : above->id_owner,
                        .class_id = desc->class_id.given ? desc->class_id.value : above->class_id,
                        .visible = desc->visible && above->visible,
                        .cast_shadows = true,
                        .light_setup = above->light_setup,
                        .group = desc->group ? desc->group : above->group};
    apply_group(state, desc, groups);
    if (desc->light_setup) {
        state->light_setup = desc->light_setup;
    }
    if (desc->cast_shadows != FF_UNSET) {
        state->cast_shadows = desc->cast_shadows == FF_YES;
    }
    if (desc->visualize) {
        state->visualize = desc->visualize;
    }
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(ff_graph_node *const *)left)->name, (*(ff_graph_node *const *)right)->name);
}

static void drop_removed(ff_graph *graph) {
    size_t kept = 0;
    for (size_t at = 0; at < graph->by_name.count; at++) {
        if (graph->by_name.items[at]->entry) {
            graph->by_name.items[kept++] = graph->by_name.items[at];
        }
    }
    graph->by_name.count = kept;
}

// Merges from the back, in place.
static void merge_added(ff_graph_nodes *sorted, ff_graph_node **added, size_t count) {
    qsort(added, count, sizeof *added, compare_names);
    size_t old = sorted->count;
    sorted->count += count;
    while (count > 0) {
        size_t to = old + count - 1;
        bool old_is_later =
            old > 0 && compare_names(&sorted->items[old - 1], &added[count - 1]) > 0;
        sorted->items[to] = old_is_later ? sorted->items[--old] : added[--count];
    }
}

// Empties the stale list: frees the nodes that are gone and lists those that are new.
static void update_members(ff_graph *graph) {
    if (graph->updated.count < graph->stale.count) {
        drop_removed(graph);
        graph->members_changed = true;
    }
    size_t added = 0;
    for (size_t at = 0; at < graph->stale.count; at++) {
        ff_graph_node *node = graph->stale.items[at];
        if (!node->entry) {
            ff_map_remove(&graph->nodes, FF_KEY(node->name));
            free_node(node);
        } else if (!node->listed) {
            node->listed = true;
            graph->stale.items[added++] = node;
            graph->members_changed = true;
        }
    }
    graph->users_current &= !graph->members_changed;
    merge_added(&graph->by_name, graph->stale.items, added);
    graph->stale.count = 0;
}

static void update_transforms(ff_graph *graph) {
    order_stale(graph);
    for (size_t at = 0; at < graph->updated.count; at++) {
        ff_graph_node *node = graph->updated.items[at];
        node->state.transform = transform_of(node);
        node->stale = false;
    }
    graph->stale.count = 0;
}

bool ff_graph_update(ff_graph *graph, ff_library *library, const ff_graph_context *context,
                     ff_error *error) {
    graph->updated.count = 0;
    graph->only_moved = !graph->beyond_moves;
    if (graph->only_moved) {
        update_transforms(graph);
        return true;
    }
    if (!ff_array_reserve(&graph->updated, graph->nodes.count) ||
        !ff_array_reserve(&graph->by_name, graph->nodes.count)) {
        return ff_fail_memory(error);
    }
    if (!load_figures(graph, library, &context->materials, error)) {
        return false;
    }
    order_stale(graph);
    if (!check_parts(graph, error) || !check_ancestry(graph, error)) {
        return false;
    }
    for (size_t at = 0; at < graph->updated.count; at++) {
        resolve(graph->updated.items[at], &context->groups);
    }
    update_members(graph);
    graph->beyond_moves = false;
    return true;
}
