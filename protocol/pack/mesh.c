// Bounds and clusters. A large mesh is cut into blocks along a space-filling curve; blocks are
// independent and of bounded size, so the time is linear and they run in parallel.
#include "protocol/pack.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/parallel.h"
#include "protocol/pack/partition.h"
#include "protocol/pack/splats.h"

// meshoptimizer squares areas in floats, and asserts on what an overflow leaves.
#define LARGEST_CONE_COORDINATE 1e8F
// Covers the rounding of the normals and of the apex.
#define CONE_MARGIN 1e-3F

typedef struct {
    size_t first_triangle, triangle_count;
    size_t first_cluster, first_vertex;
    ff_triangle_groups groups;
    bool divided;
} block;

typedef struct {
    const ff_mesh *mesh;
    block *blocks;
    size_t block_count;
    uint32_t *order; // of the mesh's triangles
    uint32_t *indices, *vertices;
    uint8_t *corners;
    ff_cluster *clusters;
} clustering;

static void bound_vertices(const float *positions, const uint32_t *vertices, size_t count,
                           float min[3], float max[3]) {
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = INFINITY;
        max[axis] = -INFINITY;
    }
    for (size_t at = 0; at < count; at++) {
        const float *point = positions + 3 * (size_t)vertices[at];
        for (int axis = 0; axis < 3; axis++) {
            min[axis] = FF_MIN(min[axis], point[axis]);
            max[axis] = FF_MAX(max[axis], point[axis]);
        }
    }
}

static void fit_cone(const clustering *work, ff_cluster *cluster) {
    cluster->cone_cutoff = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (FF_MAX(-cluster->min[axis], cluster->max[axis]) > LARGEST_CONE_COORDINATE) {
            return;
        }
    }
    struct meshopt_Bounds bounds = meshopt_computeClusterBounds(
        work->indices + 3 * (size_t)cluster->first_triangle, 3 * (size_t)cluster->triangle_count,
        work->mesh->positions, work->mesh->vertex_count, 3 * sizeof(float));
    // Without an axis, either the triangles face all ways or none has an area.
    if (bounds.cone_cutoff + CONE_MARGIN < 1 && ff_length(ff_vec3_of(bounds.cone_axis)) > 0) {
        memcpy(cluster->cone_apex, bounds.cone_apex, sizeof cluster->cone_apex);
        memcpy(cluster->cone_axis, bounds.cone_axis, sizeof cluster->cone_axis);
        cluster->cone_cutoff = bounds.cone_cutoff + CONE_MARGIN;
    }
}

static void fill_cluster(const clustering *work, ff_cluster *cluster) {
    ff_vertex_set set = {0};
    size_t end = (size_t)cluster->first_triangle + cluster->triangle_count;
    for (size_t at = cluster->first_triangle; at < end; at++) {
        for (size_t corner = 0; corner < 3; corner++) {
            uint32_t vertex = work->mesh->indices[3 * (size_t)work->order[at] + corner];
            work->indices[3 * at + corner] = vertex;
            work->corners[3 * at + corner] = ff_vertex_set_place(&set, vertex);
        }
    }
    memcpy(work->vertices + cluster->first_vertex, set.vertices, set.count * sizeof(uint32_t));
    bound_vertices(work->mesh->positions, set.vertices, set.count, cluster->min, cluster->max);
    fit_cone(work, cluster);
}

static void divide_block(void *context, size_t index) {
    const clustering *work = context;
    block *part = &work->blocks[index];
    part->divided = ff_partition_triangles(work->mesh, work->order + part->first_triangle,
                                           part->triangle_count, &part->groups);
}

static void fill_block(void *context, size_t index) {
    const clustering *work = context;
    const block *part = &work->blocks[index];
    size_t triangle = part->first_triangle;
    size_t vertex = part->first_vertex;
    for (size_t at = 0; at < part->groups.count; at++) {
        ff_triangle_group group = part->groups.items[at];
        ff_cluster *cluster = &work->clusters[part->first_cluster + at];
        *cluster = (ff_cluster){(uint32_t)triangle, (uint32_t)vertex, group.triangle_count,
                                group.vertex_count};
        fill_cluster(work, cluster);
        triangle += group.triangle_count;
        vertex += group.vertex_count;
    }
}

static bool order_along_curve(const ff_mesh *mesh, uint32_t *order, size_t count) {
    float *corners = malloc(3 * count * sizeof *corners);
    uint32_t *places = malloc(count * sizeof *places);
    bool allocated = corners && places;
    if (allocated) {
        for (size_t at = 0; at < count; at++) {
            memcpy(corners + 3 * at, mesh->positions + 3 * (size_t)mesh->indices[3 * at],
                   3 * sizeof *corners);
        }
        meshopt_spatialSortRemap(places, corners, count, 3 * sizeof *corners);
        for (size_t at = 0; at < count; at++) {
            order[places[at]] = (uint32_t)at;
        }
    }
    free(corners);
    free(places);
    return allocated;
}

static bool divide_mesh(clustering *work, size_t count) {
    if (work->block_count == 1) {
        for (size_t at = 0; at < count; at++) {
            work->order[at] = (uint32_t)at;
        }
    } else if (!order_along_curve(work->mesh, work->order, count)) {
        return false;
    }
    for (size_t at = 0; at < work->block_count; at++) {
        block *part = &work->blocks[at];
        part->first_triangle = at * count / work->block_count;
        part->triangle_count = (at + 1) * count / work->block_count - part->first_triangle;
    }
    ff_parallel_for(work->block_count, divide_block, work);
    bool divided = true;
    for (size_t at = 0; at < work->block_count; at++) {
        divided &= work->blocks[at].divided;
    }
    return divided;
}

// Turns the order into `source_elements`, and reorders `element_ids` by it.
static bool carry_elements(ff_mesh *mesh, uint32_t *order, ff_arena *arena) {
    size_t count = mesh->index_count / 3;
    if (mesh->element_ids) {
        uint32_t *ids = FF_NEW(arena, uint32_t, count);
        if (!ids) {
            return false;
        }
        for (size_t at = 0; at < count; at++) {
            ids[at] = mesh->element_ids[order[at]];
        }
        mesh->element_ids = ids;
    }
    bool moved = false;
    for (size_t at = 0; at < count; at++) {
        order[at] = mesh->source_elements ? mesh->source_elements[order[at]] : order[at];
        moved |= order[at] != at;
    }
    mesh->source_elements = moved ? order : NULL;
    return true;
}

static bool build_clusters(clustering *work, ff_mesh *mesh, ff_arena *arena) {
    size_t cluster_count = 0;
    size_t vertex_count = 0;
    for (size_t at = 0; at < work->block_count; at++) {
        block *part = &work->blocks[at];
        part->first_cluster = cluster_count;
        part->first_vertex = vertex_count;
        cluster_count += part->groups.count;
        for (size_t group = 0; group < part->groups.count; group++) {
            vertex_count += part->groups.items[group].vertex_count;
        }
    }
    work->indices = FF_NEW(arena, uint32_t, mesh->index_count);
    work->corners = FF_NEW(arena, uint8_t, mesh->index_count);
    work->vertices = FF_NEW(arena, uint32_t, vertex_count);
    work->clusters = FF_NEW(arena, ff_cluster, cluster_count);
    if (!work->indices || !work->corners || !work->vertices || !work->clusters) {
        return false;
    }
    ff_parallel_for(work->block_count, fill_block, work);
    if (!carry_elements(mesh, work->order, arena)) {
        return false;
    }
    mesh->indices = work->indices;
    mesh->cluster_corners = work->corners;
    mesh->cluster_vertices = (ff_uint32s){work->vertices, vertex_count};
    mesh->clusters.items = work->clusters;
    mesh->clusters.count = cluster_count;
    return true;
}

static bool cluster_mesh(ff_mesh *mesh, ff_arena *arena) {
    size_t count = mesh->index_count / 3;
    clustering work = {.mesh = mesh,
                       .block_count = (count + FF_BLOCK_TRIANGLES - 1) / FF_BLOCK_TRIANGLES,
                       .order = FF_NEW(arena, uint32_t, count)};
    work.blocks = work.order ? calloc(work.block_count, sizeof *work.blocks) : NULL;
    if (!work.blocks) {
        return false;
    }
    bool built = divide_mesh(&work, count) && build_clusters(&work, mesh, arena);
    for (size_t at = 0; at < work.block_count; at++) {
        free(work.blocks[at].groups.items);
    }
    free(work.blocks);
    return built;
}

bool ff_mesh_prepare(ff_mesh *mesh, ff_arena *arena, ff_error *error) {
    if (mesh->splats) {
        return ff_splats_prepare(mesh, arena) || ff_fail_memory(error);
    }
    ff_uint32s used = {mesh->indices, mesh->index_count};
    if (mesh->topology == FF_TRIANGLES && mesh->index_count >= 3) {
        if (!cluster_mesh(mesh, arena)) {
            return ff_fail_memory(error);
        }
        used = mesh->cluster_vertices;
    }
    float min[3];
    float max[3];
    bound_vertices(mesh->positions, used.items, used.count, min, max);
    mesh->bounds = (ff_box){ff_vec3_of(min), ff_vec3_of(max)};
    return true;
}
