#include "renderer/scene/deform.h"

#include <string.h>

// Copies of the arrays that change. All but `positions` may be NULL.
typedef struct {
    float *positions, *normals, *tangents, *uvs[2], *colors;
} vertices;

static bool is_skinned(const ff_deformation *deformation, const ff_mesh *mesh) {
    return mesh->influences > 0 && deformation->joints.count > 0;
}

bool ff_deformation_changes(const ff_deformation *deformation, const ff_mesh *mesh) {
    for (size_t at = 0; at < FF_MIN(deformation->weights.count, mesh->targets.count); at++) {
        if (deformation->weights.items[at] != 0) {
            return true;
        }
    }
    return is_skinned(deformation, mesh);
}

static void add_offsets(float *values, size_t stride, const float *offsets, size_t width,
                        float weight, size_t count) {
    for (size_t vertex = 0; values && offsets && vertex < count; vertex++) {
        for (size_t axis = 0; axis < width; axis++) {
            values[vertex * stride + axis] += weight * offsets[vertex * width + axis];
        }
    }
}

static void morph(const ff_mesh *mesh, ff_floats weights, const vertices *moved) {
    for (size_t at = 0; at < FF_MIN(weights.count, mesh->targets.count); at++) {
        const ff_morph_target *target = &mesh->targets.items[at];
        float weight = weights.items[at];
        if (weight != 0) {
            add_offsets(moved->positions, 3, target->positions, 3, weight, mesh->vertex_count);
            add_offsets(moved->normals, 3, target->normals, 3, weight, mesh->vertex_count);
            add_offsets(moved->tangents, 4, target->tangents, 3, weight, mesh->vertex_count);
            add_offsets(moved->uvs[0], 2, target->uvs[0], 2, weight, mesh->vertex_count);
            add_offsets(moved->uvs[1], 2, target->uvs[1], 2, weight, mesh->vertex_count);
            add_offsets(moved->colors, 4, target->colors, 4, weight, mesh->vertex_count);
        }
    }
    for (size_t at = 0; moved->colors && at < 4 * (size_t)mesh->vertex_count; at++) {
        moved->colors[at] = fminf(fmaxf(moved->colors[at], 0), 1);
    }
}

// Gives `mesh` its own texture coordinates and colours, where a target changes them.
static bool copy_paint(ff_mesh *mesh, ff_arena *arena, vertices *moved) {
    size_t component = mesh->vertex_count * sizeof(float);
    for (size_t at = 0; at < mesh->targets.count; at++) {
        const ff_morph_target *target = &mesh->targets.items[at];
        for (int set = 0; set < 2; set++) {
            if (target->uvs[set] && mesh->uvs[set] && !moved->uvs[set]) {
                mesh->uvs[set] = moved->uvs[set] =
                    ff_arena_copy(arena, mesh->uvs[set], 2 * component);
                if (!moved->uvs[set]) {
                    return false;
                }
            }
        }
        if (target->colors && mesh->colors && !moved->colors) {
            mesh->colors = moved->colors = ff_arena_copy(arena, mesh->colors, 4 * component);
            if (!moved->colors) {
                return false;
            }
        }
    }
    return true;
}

// Weights are made to sum to 1. A vertex without any follows the first joint.
static ff_affine blend_joints(const ff_mesh *mesh, const ff_deformation *deformation,
                              size_t vertex) {
    const float *weights = &mesh->weights[vertex * mesh->influences];
    const uint16_t *joints = &mesh->joints[vertex * mesh->influences];
    double total = 0;
    for (uint32_t at = 0; at < mesh->influences; at++) {
        total += joints[at] < deformation->joints.count ? weights[at] : 0;
    }
    if (!(total > 0)) {
        return deformation->joints.items[0];
    }
    ff_affine blended = {0};
    for (uint32_t at = 0; at < mesh->influences; at++) {
        if (weights[at] == 0 || joints[at] >= deformation->joints.count) {
            continue;
        }
        const ff_affine *joint = &deformation->joints.items[joints[at]];
        double share = weights[at] / total;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                blended.rows[row][column] += share * joint->rows[row][column];
            }
        }
    }
    return blended;
}

// By the cofactors, which agree with the winding of the transformed triangles.
static ff_vec3 transform_normal(const ff_affine *m, ff_vec3 normal) {
    ff_vec3 x = ff_affine_column(m, 0);
    ff_vec3 y = ff_affine_column(m, 1);
    ff_vec3 z = ff_affine_column(m, 2);
    return ff_add(ff_add(ff_scale(ff_cross(y, z), normal.x), ff_scale(ff_cross(z, x), normal.y)),
                  ff_scale(ff_cross(x, y), normal.z));
}

static void skin(const ff_mesh *mesh, const ff_deformation *deformation, const vertices *moved,
                 ff_vec3 new_origin) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        ff_affine matrix = blend_joints(mesh, deformation, vertex);
        float *position = &moved->positions[3 * vertex];
        ff_vec3 placed = ff_affine_point(&matrix, ff_add(ff_vec3_of(position), mesh->origin));
        ff_vec3_store(ff_subtract(placed, new_origin), position);
        if (moved->normals) {
            float *normal = &moved->normals[3 * vertex];
            ff_vec3_store(ff_normalize(transform_normal(&matrix, ff_vec3_of(normal))), normal);
        }
        if (moved->tangents) {
            float *tangent = &moved->tangents[4 * vertex];
            ff_vec3_store(ff_normalize(ff_affine_direction(&matrix, ff_vec3_of(tangent))), tangent);
        }
    }
}

static void refit_cluster(const ff_mesh *mesh, ff_cluster *cluster) {
    ff_box box = FF_EMPTY_BOX;
    const uint32_t *members = &mesh->cluster_vertices.items[cluster->first_vertex];
    for (uint32_t at = 0; at < cluster->vertex_count; at++) {
        ff_box_add_point(&box, ff_vec3_of(&mesh->positions[3 * (size_t)members[at]]));
    }
    ff_vec3_store(box.min, cluster->min);
    ff_vec3_store(box.max, cluster->max);
    // No direction is safe to cull by any more.
    memset(cluster->cone_axis, 0, sizeof cluster->cone_axis);
    cluster->cone_cutoff = 2;
}

static bool refit(ff_mesh *mesh, ff_arena *arena, ff_error *error) {
    mesh->bounds = FF_EMPTY_BOX;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        ff_vec3 position = ff_vec3_of(&mesh->positions[3 * vertex]);
        if (!isfinite(ff_dot(position, position))) {
            return ff_fail(error, FF_ERR_INVALID_VALUE, "this pose moves a vertex out of range");
        }
        ff_box_add_point(&mesh->bounds, position);
    }
    if (mesh->clusters.count == 0) {
        return true;
    }
    ff_cluster *clusters =
        ff_arena_copy(arena, mesh->clusters.items, mesh->clusters.count * sizeof *clusters);
    if (!clusters) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; at < mesh->clusters.count; at++) {
        refit_cluster(mesh, &clusters[at]);
    }
    mesh->clusters.items = clusters;
    return true;
}

bool ff_mesh_deform(const ff_mesh *mesh, const ff_deformation *deformation, ff_arena *arena,
                    ff_mesh *deformed, ff_error *error) {
    size_t component = mesh->vertex_count * sizeof(float);
    vertices moved = {
        .positions = ff_arena_copy(arena, mesh->positions, 3 * component),
        .normals = mesh->normals ? ff_arena_copy(arena, mesh->normals, 3 * component) : NULL,
        .tangents = mesh->tangents ? ff_arena_copy(arena, mesh->tangents, 4 * component) : NULL};
    *deformed = *mesh;
    if (!moved.positions || (mesh->normals && !moved.normals) ||
        (mesh->tangents && !moved.tangents) || !copy_paint(deformed, arena, &moved)) {
        return ff_fail_memory(error);
    }
    morph(mesh, deformation->weights, &moved);
    if (is_skinned(deformation, mesh)) {
        deformed->origin = ff_affine_point(&deformation->joints.items[0], mesh->origin);
        skin(mesh, deformation, &moved, deformed->origin);
    }
    deformed->positions = moved.positions;
    deformed->normals = moved.normals;
    deformed->tangents = moved.tangents;
    return refit(deformed, arena, error);
}
