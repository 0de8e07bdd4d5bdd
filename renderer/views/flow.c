#include "renderer/views/flow.h"

#include <stdlib.h>

#include "renderer/scene/id_set.h"
#include "renderer/views/aim.h"

struct ff_future_node {
    const char *name;
    ff_resource *figure;
    ff_space space;
    double pixels_per_unit;
    FF_LIST(ff_affine) copies; // in its space
};

static bool note_node(ff_future *future, const ff_graph_node *node) {
    size_t count = ff_node_copies(node);
    ff_affine *copies = FF_NEW(&future->arena, ff_affine, count);
    const char *name = ff_arena_text(&future->arena, node->name);
    if (!copies || !name) {
        return false;
    }
    for (size_t copy = 0; copy < count; copy++) {
        copies[copy] = ff_node_copy_transform(node, copy);
    }
    future->nodes[future->node_count++] =
        (struct ff_future_node){name,
                                ff_resource_retain(node->figure_resource),
                                node->state.space,
                                node->state.pixels_per_unit,
                                {copies, count}};
    return true;
}

bool ff_future_note(ff_future *future, ff_live_scene *scene, const ff_view *view, ff_error *error) {
    ff_sight *sights = ff_sights_resolve(view, scene, &future->arena, error);
    if (!sights) {
        return false;
    }
    future->sights.items = sights;
    ff_doubles *elevations = &sights->lens.elevations; // the view goes before the future does
    elevations->items =
        ff_arena_copy(&future->arena, elevations->items, elevations->count * sizeof(double));
    const ff_graph_nodes *staged = &ff_live_scene_layout(scene)->staged;
    future->nodes = FF_NEW(&future->arena, struct ff_future_node, staged->count);
    bool noted = future->nodes && elevations->items;
    for (size_t at = 0; noted && at < staged->count; at++) {
        noted = note_node(future, staged->items[at]);
    }
    future->sights.count = noted ? ff_view_sight_count(view) : 0;
    return noted || ff_fail_memory(error);
}

void ff_future_clear(ff_future *future) {
    for (size_t at = 0; at < future->node_count; at++) {
        ff_resource_release(&future->nodes[at].figure);
    }
    ff_arena_free(&future->arena);
    *future = (ff_future){0};
}

static int compare_name(const void *name, const void *node) {
    return strcmp(name, ((const struct ff_future_node *)node)->name);
}

// The same mesh in another pose: a skin, a morph, or an inline mesh with new positions.
static bool is_reshaped(const ff_mesh *now, const ff_mesh *next) {
    return now != next && now->topology == next->topology &&
           now->vertex_count == next->vertex_count && now->index_count == next->index_count;
}

// False if the mesh is removed, hidden or replaced in the next view.
static bool find_next_place(ff_follower *self, const ff_item *item, ff_affine *mesh_to_world) {
    const ff_future *future = self->future;
    const struct ff_future_node *node =
        bsearch(item->object->node, future->nodes, future->node_count, sizeof *node, compare_name);
    uint32_t copy = item->object->instance.value;
    if (!node || copy >= node->copies.count) {
        return false;
    }
    const ff_piece *piece = ff_item_piece(self->layout, item);
    const ff_piece *next = ff_figure_find_piece(node->figure->value, piece->source);
    if (next && is_reshaped(piece->mesh, next->mesh)) {
        self->new_mesh = next->mesh;
    }
    if (!next || (!self->new_mesh && next->mesh != piece->mesh)) {
        return false;
    }
    ff_viewer viewer = ff_sight_viewer(&future->sights.items[self->sight_index]);
    ff_affine to_world =
        ff_space_to_world(node->space, &node->copies.items[copy], node->pixels_per_unit, &viewer);
    *mesh_to_world = ff_affine_multiply(&to_world, &next->to_figure);
    return true;
}

static void turn_to(ff_follower *self, const ff_item *item) {
    self->item = item;
    self->new_mesh = NULL;
    ff_affine to_world;
    self->gone = !find_next_place(self, item, &to_world);
    if (self->gone) {
        return;
    }
    const ff_sight *next = &self->future->sights.items[self->sight_index];
    self->to_next_camera = ff_affine_multiply(&next->from_world, &to_world);
    self->mesh_to_camera = ff_affine_multiply(&self->sight->from_world, &item->to_world);
    ff_affine to_mesh;
    self->by_element = self->new_mesh || !ff_affine_invert(&self->mesh_to_camera, &to_mesh);
    if (!self->by_element) {
        self->to_next_camera = ff_affine_multiply(&self->to_next_camera, &to_mesh);
    }
}

// The weights of the second and the third corner in the point of their span nearest to `point`.
static void weigh(const ff_vec3 corners[3], ff_vec3 point, double weights[2]) {
    ff_vec3 first = ff_subtract(corners[1], corners[0]);
    ff_vec3 second = ff_subtract(corners[2], corners[0]);
    ff_vec3 offset = ff_subtract(point, corners[0]);
    ff_vec3 normal = ff_cross(first, second);
    double area = ff_dot(normal, normal);
    double length = ff_dot(first, first);
    weights[0] = area > 0     ? ff_dot(ff_cross(offset, second), normal) / area
                 : length > 0 ? ff_dot(offset, first) / length
                              : 0;
    weights[1] = area > 0 ? ff_dot(ff_cross(first, offset), normal) / area : 0;
}

static ff_vec3 mix(const ff_vec3 corners[3], const double weights[2]) {
    return ff_add(ff_scale(corners[0], 1 - weights[0] - weights[1]),
                  ff_add(ff_scale(corners[1], weights[0]), ff_scale(corners[2], weights[1])));
}

// A thick line's or point's pixels lie beside it, and keep that offset.
static ff_vec3 follow_element(const ff_follower *self, uint32_t element, ff_vec3 point) {
    const ff_mesh *mesh = self->item->mesh;
    const float *positions = (self->new_mesh ? self->new_mesh : mesh)->positions;
    ff_vec3 now[3];
    ff_vec3 next[3];
    for (uint32_t at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(mesh, element)[at % ff_topology_corners(mesh->topology)];
        now[at] = ff_affine_point(&self->mesh_to_camera, ff_vec3_of(&mesh->positions[3 * vertex]));
        next[at] = ff_affine_point(&self->to_next_camera, ff_vec3_of(&positions[3 * vertex]));
    }
    double weights[2];
    weigh(now, point, weights);
    return ff_add(mix(next, weights), ff_subtract(point, mix(now, weights)));
}

bool ff_follow(ff_follower *follower, const ff_item *item, uint32_t element, ff_vec3 point,
               double pixel[2]) {
    if (follower->sight_index >= follower->future->sights.count) {
        return false;
    }
    if (item != follower->item) {
        turn_to(follower, item);
    }
    if (follower->gone) {
        return false;
    }
    ff_vec3 next = follower->by_element ? follow_element(follower, element, point)
                                        : ff_affine_point(&follower->to_next_camera, point);
    return ff_lens_project(&follower->future->sights.items[follower->sight_index].lens, next,
                           pixel);
}
