// Makes the meshes of any reader fit to draw. Meshes often share arrays, so each array is
// examined once and each distinct geometry is clustered once.
#include <stdatomic.h>

#include "protocol/base/parallel.h"
#include "server/importer/context/stages.h"

// A mesh of this many indices keeps all cores busy by itself.
enum { LARGE_MESH_INDICES = 1 << 20 };

typedef struct {
    ff_import *import;
    ff_map finite;             // from an array and its length to itself, or to its repaired copy
    ff_map geometries;         // to the first mesh that has it
    const ff_mesh **originals; // for each mesh: an earlier one with its geometry, or NULL
    atomic_bool exhausted;
} mesh_work;

static bool make_finite(mesh_work *work, const float **values, size_t count) {
    ff_floats key = {*values, count};
    const float *known = *values ? ff_map_get(&work->finite, &key, sizeof key) : NULL;
    if (known || !*values) {
        *values = known;
        return true;
    }
    if (!ff_floats_are_finite(*values, count)) {
        float *repaired = FF_IMPORT_NEW(work->import, float, count);
        if (!repaired) {
            return false;
        }
        for (size_t at = 0; at < count; at++) {
            repaired[at] = isfinite(key.items[at]) ? key.items[at] : 0;
        }
        *values = repaired;
        ff_import_warn(work->import, "some vertex data is infinite or not a number: such positions "
                                     "are not drawn, and other such values are taken as 0");
    }
    return ff_map_put(&work->finite, &key, sizeof key, (void *)*values) ||
           ff_fail_memory(work->import->error);
}

static bool make_vertices_finite(mesh_work *work, ff_mesh *mesh) {
    size_t count = mesh->vertex_count;
    bool sound = make_finite(work, &mesh->positions, 3 * count) &&
                 make_finite(work, &mesh->normals, 3 * count) &&
                 make_finite(work, &mesh->tangents, 4 * count) &&
                 make_finite(work, &mesh->uvs[0], 2 * count) &&
                 make_finite(work, &mesh->uvs[1], 2 * count) &&
                 make_finite(work, &mesh->colors, 4 * count) &&
                 make_finite(work, &mesh->weights, mesh->influences * count);
    for (size_t at = 0; at < mesh->targets.count && sound; at++) {
        ff_morph_target *target = (ff_morph_target *)&mesh->targets.items[at];
        sound = make_finite(work, &target->positions, 3 * count) &&
                make_finite(work, &target->normals, 3 * count) &&
                make_finite(work, &target->tangents, 3 * count) &&
                make_finite(work, &target->uvs[0], 2 * count) &&
                make_finite(work, &target->uvs[1], 2 * count) &&
                make_finite(work, &target->colors, 4 * count);
    }
    return sound;
}

static bool complete_indices(ff_import *import, ff_mesh *mesh) {
    if (mesh->indices) {
        for (size_t at = 0; at < mesh->index_count; at++) {
            if (mesh->indices[at] >= mesh->vertex_count) {
                return ff_import_refuse(import,
                                        "a mesh has the vertex index %u but only %u vertices",
                                        mesh->indices[at], mesh->vertex_count);
            }
        }
        return true;
    }
    uint32_t *indices = FF_IMPORT_NEW(import, uint32_t, mesh->index_count);
    for (uint32_t at = 0; indices && at < mesh->index_count; at++) {
        indices[at] = at;
    }
    mesh->indices = indices;
    return indices != NULL;
}

// `positions` are the mesh's as they were read.
static bool drop_lost_elements(ff_import *import, ff_mesh *mesh, const float *positions) {
    size_t corners = ff_topology_corners(mesh->topology);
    size_t count = mesh->index_count / corners;
    uint32_t *indices = FF_IMPORT_NEW(import, uint32_t, mesh->index_count + 2 * count);
    if (!indices) {
        return false;
    }
    uint32_t *sources = indices + mesh->index_count;
    uint32_t *ids = sources + count;
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        bool finite = true;
        for (size_t corner = 0; corner < corners; corner++) {
            size_t vertex = mesh->indices[corners * at + corner];
            indices[corners * kept + corner] = (uint32_t)vertex;
            finite &= ff_floats_are_finite(positions + 3 * vertex, 3);
        }
        sources[kept] = mesh->source_elements ? mesh->source_elements[at] : (uint32_t)at;
        ids[kept] = mesh->element_ids ? mesh->element_ids[at] : 0;
        kept += finite;
    }
    mesh->indices = indices;
    mesh->index_count = (uint32_t)(corners * kept);
    mesh->source_elements = sources;
    mesh->element_ids = mesh->element_ids ? ids : NULL;
    return true;
}

static bool check_mesh(mesh_work *work, size_t index) {
    ff_import *import = work->import;
    ff_mesh *mesh = &import->meshes.items[index];
    const float *positions = mesh->positions;
    const uintptr_t geometry[] = {(uintptr_t)mesh->indices,
                                  (uintptr_t)positions,
                                  (uintptr_t)mesh->element_ids,
                                  (uintptr_t)mesh->source_elements,
                                  mesh->index_count,
                                  mesh->vertex_count,
                                  mesh->topology};
    work->originals[index] = ff_map_get(&work->geometries, geometry, sizeof geometry);
    if (!make_vertices_finite(work, mesh)) {
        return false;
    }
    if (work->originals[index]) {
        return true;
    }
    if (!ff_map_put(&work->geometries, geometry, sizeof geometry, mesh)) {
        return ff_fail_memory(import->error);
    }
    return complete_indices(import, mesh) &&
           (mesh->positions == positions || drop_lost_elements(import, mesh, positions));
}

static void prepare(mesh_work *work, size_t index, bool large) {
    ff_mesh *mesh = &work->import->meshes.items[index];
    ff_error error;
    if (!work->originals[index] && (mesh->index_count >= LARGE_MESH_INDICES) == large &&
        !ff_mesh_prepare(mesh, &work->import->mesh_arenas[index], &error)) {
        work->exhausted = true;
    }
}

static void prepare_if_small(void *work, size_t index) {
    prepare(work, index, false);
}

static void share_geometry(ff_mesh *mesh, const ff_mesh *original) {
    mesh->index_count = original->index_count;
    mesh->bounds = original->bounds;
    mesh->indices = original->indices;
    mesh->element_ids = original->element_ids;
    mesh->clusters = original->clusters;
    mesh->cluster_vertices = original->cluster_vertices;
    mesh->cluster_corners = original->cluster_corners;
    mesh->source_elements = original->source_elements;
}

bool ff_import_finish_meshes(ff_import *import) {
    size_t count = import->meshes.count;
    mesh_work work = {import, .originals = FF_NEW(&import->arena, const ff_mesh *, count)};
    import->mesh_arenas = FF_NEW(&import->arena, ff_arena, count);
    if (!work.originals || !import->mesh_arenas) {
        return ff_fail_memory(import->error);
    }
    import->mesh_arena_count = count;
    bool sound = true;
    for (size_t at = 0; at < count && sound; at++) {
        sound = check_mesh(&work, at);
    }
    ff_map_free(&work.finite);
    ff_map_free(&work.geometries);
    if (!sound) {
        return false;
    }
    ff_parallel_for(count, prepare_if_small, &work);
    for (size_t at = 0; at < count; at++) {
        prepare(&work, at, true);
        if (work.originals[at]) {
            share_geometry(&import->meshes.items[at], work.originals[at]);
        }
    }
    return !work.exhausted || ff_fail_memory(import->error);
}
