// Meshes, items and transforms for tests that make a stage by hand.
#pragma once

#include "renderer/scene/stage.h"
#include "tests/unit/unit.h"

// Each element has corners of its own. The positions must outlast the mesh.
static inline ff_mesh mesh_of(ff_topology topology, const float *positions, uint32_t corners,
                              ff_arena *arena) {
    uint32_t *indices = FF_NEW(arena, uint32_t, corners);
    for (uint32_t at = 0; at < corners; at++) {
        indices[at] = at;
    }
    ff_mesh mesh = {topology, corners, corners, .indices = indices, .positions = positions};
    ff_error error;
    ff_assert_ok(ff_mesh_prepare(&mesh, arena, &error), error);
    return mesh;
}

static inline void place_item(ff_item *item, ff_affine to_world) {
    item->to_world = to_world;
    item->bounds = ff_box_transform(&item->mesh->bounds, &to_world);
}

static inline ff_item item_of(const ff_mesh *mesh, const ff_material *material,
                              const ff_object *object, ff_affine to_world) {
    ff_item item = {mesh, material, object, .tint = {1, 1, 1, 1}};
    place_item(&item, to_world);
    return item;
}

static inline ff_stage stage_of(const ff_item *items, size_t count) {
    return ff_stage_with(&(ff_stage){.setup_count = 1}, items, count);
}

static inline ff_vec3 random_point(uint64_t *seed, double reach) {
    ff_vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = ff_random_between(seed, -reach, reach);
    }
    return point;
}

// Turned anyhow, and moved by up to `reach` along each axis.
static inline ff_affine random_pose(uint64_t *seed, double reach, ff_vec3 scale) {
    double rotation[4];
    for (int at = 0; at < 4; at++) {
        rotation[at] = ff_random_between(seed, -1, 1);
    }
    return ff_affine_compose(random_point(seed, reach), rotation, scale);
}
