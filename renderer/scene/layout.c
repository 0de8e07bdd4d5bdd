#include "renderer/scene/layout.h"

#include <stdlib.h>

#include "renderer/scene/labels.h"

uint64_t ff_stage_new_revision(void) {
    static uint64_t latest;
    return ++latest;
}

void ff_layout_free(ff_layout *layout) {
    free(layout->items.items);
    free(layout->objects.items);
    free(layout->staged.items);
    free(layout->following.items);
    free(layout->broad.items);
    free(layout->lamps.items);
    free(layout->flat.items);
    free(layout->flawed.items);
    free(layout->lettered.items);
    free(layout->bounds.boxes.items);
    free(layout->moves.items);
    ff_map_free(&layout->setups);
    *layout = (ff_layout){0};
}

// A ground plane or the like: a few triangles that span a long way.
static bool is_broad(const ff_graph_node *node) {
    enum { LEAST_METRES = 50, MOST_CORNERS = 3 * 128 };
    if (!node->figure || node->state.space != FF_SPACE_WORLD) {
        return false;
    }
    size_t corners = 0;
    for (size_t at = 0; at < node->figure->pieces.count && corners <= MOST_CORNERS; at++) {
        corners += node->figure->pieces.items[at].mesh->index_count * ff_node_copies(node);
    }
    bool broad = false;
    for (size_t copy = 0; corners > 0 && corners <= MOST_CORNERS && copy < ff_node_copies(node);
         copy++) {
        ff_affine transform = ff_node_copy_transform(node, copy);
        ff_box box = ff_box_transform(&node->figure->bounds, &transform);
        broad |= ff_length(ff_subtract(box.max, box.min)) > LEAST_METRES;
    }
    return broad;
}

// All about a node that other nodes' places, ids or light setups may depend on.
static ff_digest shape_of(const ff_graph_node *node) {
    const ff_node_state *state = &node->state;
    const ff_figure *figure = node->figure;
    bool flat = ff_space_is_2d(state->space);
    double facts[] = {figure ? (double)figure->pieces.count : -1,
                      figure && figure->lights.count > 0,
                      figure && figure->lettering,
                      (double)ff_node_copies(node),
                      state->visible,
                      is_broad(node),
                      state->space,
                      flat ? node->entry->node->order : 0,
                      state->id_owner ? (double)state->id_owner->entry->node->id.value : -1,
                      node->entry->node->automatic_id,
                      state->class_id};
    ff_digest shape = figure ? figure->labels : (ff_digest){0};
    ff_digest_value(&shape, facts);
    uintptr_t flawed_model = figure && figure->model->warnings.count ? (uintptr_t)figure->model : 0;
    ff_digest_value(&shape, flawed_model);
    ff_digest_text(&shape, state->light_setup);
    ff_digest_text(&shape, state->group);
    for (size_t copy = 0; copy < node->entry->node->instances.count; copy++) {
        ff_maybe_uint32 id = ff_node_instance(node, copy)->id;
        if (id.given) {
            ff_digest_value(&shape, id.value);
        }
    }
    return shape;
}

static int volume_sign(const ff_affine *transform) {
    double volume = ff_affine_determinant(transform);
    return (volume > 0) - (volume < 0);
}

static ff_digest form_of(const ff_graph_node *node) {
    const ff_node *desc = node->entry->node;
    ff_digest form = node->figure->form;
    ff_digest_value(&form, node->state.visualize);
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        ff_affine transform = ff_node_copy_transform(node, copy);
        const ff_instance *instance = ff_node_instance(node, copy);
        float facts[] = {(float)volume_sign(&transform), instance ? instance->color[3] : 1,
                         desc->point_size, desc->line_width};
        ff_digest_value(&form, facts);
    }
    return form;
}

static void write_items(ff_item *items, const ff_graph_node *node, const ff_object *object,
                        const ff_instance *instance, ff_box *bounds) {
    uint32_t id = instance && instance->id.given ? instance->id.value : node->slot.id;
    for (size_t at = 0; at < node->figure->pieces.count; at++) {
        const ff_piece *piece = &node->figure->pieces.items[at];
        ff_item *item = &items[at];
        *item = (ff_item){.mesh = piece->mesh,
                          .material = piece->material,
                          .object = object,
                          .part = piece->part,
                          .to_world = ff_affine_multiply(&object->to_world, &piece->to_figure),
                          .tint = {1, 1, 1, 1},
                          .id = piece->id.given ? piece->id.value : id,
                          .class_id =
                              piece->class_id.given ? piece->class_id.value : node->state.class_id};
        if (instance) {
            memcpy(item->tint, instance->color, sizeof item->tint);
        }
        item->bounds = ff_box_transform(&piece->mesh->bounds, &item->to_world);
        ff_box_add_box(bounds, &item->bounds);
    }
}

// Returns the box around the node's items. A node in the world needs no viewer.
static ff_box write_node(ff_layout *layout, const ff_graph_node *node, const ff_viewer *viewer) {
    const ff_node_state *state = &node->state;
    ff_box bounds = FF_EMPTY_BOX;
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        const ff_instance *instance = ff_node_instance(node, copy);
        ff_affine transform = ff_node_copy_transform(node, copy);
        ff_object *object = &layout->objects.items[node->slot.first_object + copy];
        *object = (ff_object){
            .node = node->name,
            .instance = {instance != NULL, (uint32_t)copy},
            .to_world = ff_space_to_world(state->space, &transform, state->pixels_per_unit, viewer),
            .light_setup = node->slot.light_setup,
            .cast_shadows = state->cast_shadows,
            .point_size = node->entry->node->point_size,
            .line_width = node->entry->node->line_width,
            .visualize = state->visualize};
        size_t first = node->slot.first_item + copy * node->figure->pieces.count;
        write_items(&layout->items.items[first], node, object, instance, &bounds);
    }
    return bounds;
}

double ff_turning_reach(const ff_graph_node *node, const ff_affine *transform) {
    const ff_box *box = &node->figure->bounds;
    if (node->state.space == FF_SPACE_BILLBOARD_FIXED) {
        return 0;
    }
    ff_vec3 farthest;
    for (int axis = 0; axis < 3; axis++) {
        farthest.at[axis] = fmax(fabs(box->min.at[axis]), fabs(box->max.at[axis])) *
                            ff_length(ff_affine_column(transform, axis));
    }
    return ff_length(farthest);
}

// Around all the ways in which a node may turn. Nodes in the camera's space are nowhere.
static ff_box turning_bounds(const ff_graph_node *node) {
    ff_box bounds = FF_EMPTY_BOX;
    size_t copies = node->state.space == FF_SPACE_VIEW ? 0 : ff_node_copies(node);
    for (size_t copy = 0; copy < copies; copy++) {
        ff_affine transform = ff_node_copy_transform(node, copy);
        ff_vec3 reach = ff_scale(FF_VEC3(1, 1, 1), ff_turning_reach(node, &transform));
        ff_box_add_point(&bounds, ff_add(ff_affine_column(&transform, 3), reach));
        ff_box_add_point(&bounds, ff_subtract(ff_affine_column(&transform, 3), reach));
    }
    return bounds;
}

// A long list loses its older half, which leaves all the moves of the last view.
static void note_move(ff_layout *layout, const ff_graph_node *node) {
    enum { LEAST_KEPT = 256 };
    ff_move move = {ff_stage_new_revision(), node->slot.first_item,
                    (uint32_t)(ff_node_copies(node) * node->figure->pieces.count)};
    size_t kept = LEAST_KEPT + 2 * layout->staged.count;
    if (layout->moves.count >= 2 * kept) {
        const ff_move *newer = layout->moves.items + layout->moves.count - kept;
        layout->moves_since = newer[-1].revision;
        memmove(layout->moves.items, newer, kept * sizeof *newer);
        layout->moves.count = kept;
    }
    if (!ff_array_reserve(&layout->moves, layout->moves.count + 1)) {
        layout->moves.count = 0;
        layout->moves_since = move.revision;
    } else {
        layout->moves.items[layout->moves.count++] = move;
    }
}

static void stage_node(ff_layout *layout, ff_graph_node *node) {
    ff_digest form = form_of(node);
    layout->revision = ff_stage_new_revision();
    if (!ff_digest_equal(form, node->slot.form)) {
        layout->form = layout->makeup = layout->revision;
    } else if (!ff_digest_equal(node->figure->looks, node->slot.looks)) {
        layout->makeup = layout->revision;
    }
    node->slot.form = form;
    node->slot.looks = node->figure->looks;
    *ff_box_tree_leaf(&layout->bounds, node->slot.rank) = ff_space_follows_camera(node->state.space)
                                                              ? turning_bounds(node)
                                                              : write_node(layout, node, NULL);
}

// The quick form of stage_node, for when a node's transform alone has changed. Fails, perhaps
// halfway, if that changes more than where its items are.
static bool move_node(ff_layout *layout, const ff_graph_node *node) {
    if (node->state.space != FF_SPACE_WORLD) {
        return false;
    }
    ff_box bounds = FF_EMPTY_BOX;
    ff_item *item = &layout->items.items[node->slot.first_item];
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        ff_object *object = &layout->objects.items[node->slot.first_object + copy];
        ff_affine transform = ff_node_copy_transform(node, copy);
        if (volume_sign(&transform) != volume_sign(&object->to_world)) {
            return false;
        }
        object->to_world = transform;
        for (size_t at = 0; at < node->figure->pieces.count; at++, item++) {
            item->to_world =
                ff_affine_multiply(&transform, &node->figure->pieces.items[at].to_figure);
            item->bounds = ff_box_transform(&item->mesh->bounds, &item->to_world);
            ff_box_add_box(&bounds, &item->bounds);
        }
    }
    *ff_box_tree_leaf(&layout->bounds, node->slot.rank) = bounds;
    layout->revision = ff_stage_new_revision();
    return true;
}

static bool append(ff_graph_nodes *list, ff_graph_node *node) {
    ff_graph_node **slot = ff_array_push(list);
    if (slot) {
        *slot = node;
    }
    return slot != NULL;
}

// `models` is the set of those that a node in the list has already.
static bool note_flaws(ff_layout *layout, ff_graph_node *node, ff_map *models) {
    uintptr_t model = (uintptr_t)node->figure->model;
    return !node->figure->model->warnings.count || ff_map_get(models, &model, sizeof model) ||
           (ff_map_put(models, &model, sizeof model, node) && append(&layout->flawed, node));
}

// `wanted` is a set of group names, or NULL for all nodes.
static bool sort_node(ff_layout *layout, ff_graph_node *node, const ff_map *wanted,
                      ff_map *flawed_models) {
    const ff_node_state *state = &node->state;
    node->slot.staged = false;
    if (!node->figure || !state->visible || ff_node_copies(node) == 0 ||
        (wanted && !(state->group && ff_map_get(wanted, FF_KEY(state->group))))) {
        return true;
    }
    if (!note_flaws(layout, node, flawed_models) ||
        (node->figure->lettering && !append(&layout->lettered, node))) {
        return false;
    }
    if (ff_space_is_2d(state->space)) {
        return node->figure->pieces.count == 0 || append(&layout->flat, node);
    }
    if (node->figure->lights.count > 0 && !append(&layout->lamps, node)) {
        return false;
    }
    layout->mesh_ids |= node->figure->mesh_ids.count > 0;
    node->slot.staged = node->figure->pieces.count > 0;
    node->slot.broad = is_broad(node);
    return !node->slot.staged ||
           (append(&layout->staged, node) && (!node->slot.broad || append(&layout->broad, node)) &&
            (!ff_space_follows_camera(state->space) || append(&layout->following, node)));
}

static int compare_drawing_order(const void *left, const void *right) {
    const ff_graph_node *a = *(ff_graph_node *const *)left;
    const ff_graph_node *b = *(ff_graph_node *const *)right;
    double difference = a->entry->node->order - b->entry->node->order;
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a->name, b->name);
}

static bool sort_nodes(ff_layout *layout, const ff_graph *graph, ff_names groups) {
    layout->staged.count = 0;
    layout->following.count = 0;
    layout->broad.count = 0;
    layout->lamps.count = 0;
    layout->flat.count = 0;
    layout->flawed.count = 0;
    layout->lettered.count = 0;
    layout->mesh_ids = false;
    ff_map wanted = {0};
    ff_map flawed_models = {0};
    bool sorted = true;
    for (size_t at = 0; sorted && groups.items && at < groups.count; at++) {
        sorted = ff_map_put(&wanted, FF_KEY(groups.items[at]), layout);
    }
    for (size_t at = 0; sorted && at < graph->by_name.count; at++) {
        sorted = sort_node(layout, graph->by_name.items[at], groups.items ? &wanted : NULL,
                           &flawed_models);
    }
    ff_map_free(&wanted);
    ff_map_free(&flawed_models);
    if (layout->flat.count > 1) {
        qsort(layout->flat.items, layout->flat.count, sizeof *layout->flat.items,
              compare_drawing_order);
    }
    return sorted;
}

// Setups without lights are all alike, and share the number after the others.
uint32_t ff_layout_setup(const ff_layout *layout, const char *name) {
    uintptr_t found = (uintptr_t)ff_map_get(&layout->setups, FF_KEY(name));
    return (uint32_t)(found ? found - 1 : layout->setups.count);
}

static bool add_setup(ff_layout *layout, const char *name) {
    uintptr_t number = ff_layout_setup(layout, name);
    return ff_map_put(&layout->setups, FF_KEY(name), (void *)(number + 1));
}

static bool number_setups(ff_layout *layout, const ff_entry_list *lights) {
    ff_map_free(&layout->setups);
    bool numbered = true;
    // The ground is lit by number 0, so the default setup goes first.
    for (int round = 0; round < 2; round++) {
        for (size_t at = 0; numbered && at < lights->count + layout->lamps.count; at++) {
            const char *name = at < lights->count
                                   ? lights->items[at]->light->setup
                                   : layout->lamps.items[at - lights->count]->state.light_setup;
            if (round == 1 || strcmp(name, "default") == 0) {
                numbered = add_setup(layout, name);
            }
        }
    }
    layout->setup_count = FF_MAX((uint32_t)layout->setups.count, 1);
    return numbered;
}

static bool give_places(ff_layout *layout, ff_error *error) {
    size_t objects = 0;
    size_t items = 0;
    for (uint32_t rank = 0; rank < layout->staged.count; rank++) {
        ff_graph_node *node = layout->staged.items[rank];
        node->slot.rank = rank;
        node->slot.first_object = (uint32_t)objects;
        node->slot.first_item = (uint32_t)items;
        node->slot.light_setup = ff_layout_setup(layout, node->state.light_setup);
        layout->setup_count = FF_MAX(layout->setup_count, node->slot.light_setup + 1);
        objects += ff_node_copies(node);
        items += ff_node_copies(node) * node->figure->pieces.count;
        if (items > FF_MOST_ITEMS) {
            return ff_fail(error, FF_ERR_OVER_LIMIT,
                           "the scene draws more than %d meshes, counting every instance",
                           FF_MOST_ITEMS);
        }
    }
    if (!ff_array_reserve(&layout->objects, objects) || !ff_array_reserve(&layout->items, items) ||
        !ff_box_tree_resize(&layout->bounds, layout->staged.count)) {
        return ff_fail_memory(error);
    }
    layout->objects.count = objects;
    layout->items.count = items;
    return true;
}

static bool lay_out(ff_layout *layout, ff_graph *graph, const ff_entry_list *lights,
                    ff_names groups, ff_error *error) {
    if (!ff_assign_ids(graph, &layout->largest_id, &layout->largest_class) ||
        !sort_nodes(layout, graph, groups) || !number_setups(layout, lights)) {
        return ff_fail_memory(error);
    }
    if (!give_places(layout, error)) {
        return false;
    }
    for (size_t at = 0; at < layout->staged.count; at++) {
        stage_node(layout, layout->staged.items[at]);
    }
    ff_box_tree_build(&layout->bounds);
    layout->moves_since = layout->form = layout->makeup = layout->revision =
        ff_stage_new_revision();
    layout->moves.count = 0;
    return true;
}

static void update_in_place(ff_layout *layout, const ff_graph *graph) {
    enum { REFIT_COST = 4 }; // of one leaf, in leaves of a whole build
    bool rebuilds = graph->updated.count * REFIT_COST > layout->staged.count;
    for (size_t at = 0; at < graph->updated.count; at++) {
        ff_graph_node *node = graph->updated.items[at];
        if (!node->slot.staged) {
            continue;
        }
        if (!graph->only_moved || !move_node(layout, node)) {
            stage_node(layout, node);
        }
        note_move(layout, node);
        if (!rebuilds) {
            ff_box_tree_refit(&layout->bounds, node->slot.rank);
        }
    }
    if (rebuilds) {
        ff_box_tree_build(&layout->bounds);
    }
}

bool ff_layout_update(ff_layout *layout, ff_graph *graph, const ff_entry_list *lights,
                      ff_names groups, ff_error *error) {
    ff_digest filter = {.low = groups.items != NULL};
    for (size_t at = 0; groups.items && at < groups.count; at++) {
        ff_digest_text(&filter, groups.items[at]);
    }
    layout->current &= !graph->members_changed && ff_digest_equal(filter, layout->groups);
    layout->groups = filter;
    graph->members_changed = false;
    for (size_t at = 0; at < graph->updated.count; at++) {
        ff_graph_node *node = graph->updated.items[at];
        if (graph->only_moved && layout->current &&
            (!node->figure || (node->slot.staged && node->slot.broad == is_broad(node)))) {
            continue;
        }
        ff_digest shape = shape_of(node);
        layout->current &= ff_digest_equal(shape, node->slot.shape);
        node->slot.shape = shape;
    }
    if (!layout->current) {
        layout->current = lay_out(layout, graph, lights, groups, error);
        return layout->current;
    }
    update_in_place(layout, graph);
    return true;
}

ff_box ff_layout_face(ff_layout *layout, const ff_viewer *viewer) {
    ff_box bounds = ff_box_tree_root(&layout->bounds);
    for (size_t at = 0; at < layout->following.count; at++) {
        ff_box placed = write_node(layout, layout->following.items[at], viewer);
        ff_box_add_box(&bounds, &placed);
        note_move(layout, layout->following.items[at]);
    }
    return bounds;
}
