// Gives each corner of some faces its own values, then makes one vertex of those that are equal.
#include <meshoptimizer.h>
#include <stdlib.h>

#include "server/importer/formats/geometry.h"
#include "server/importer/formats/polygons/stages.h"

typedef struct {
    const ff_polygons *polygons;
    const float *positions;
    const uint32_t *faces;
    size_t face_count, corner_count, index_count;
    ff_arena scratch;
    // For each corner.
    float *values[FF_CORNER_KINDS]; // NULL for a kind that the faces lack
    uint32_t *sources;              // its position
    uint32_t *vertices;
    size_t vertex_count;
} welding;

static const ff_face *face_at(const welding *work, size_t at) {
    return &work->polygons->faces.items[work->faces[at]];
}

// NULL if the corner has none. Exporters write zeros for normals that they lack.
static const float *value_of(const welding *work, size_t corner, ff_corner_kind kind) {
    uint32_t place = work->polygons->corners.items[corner].of[kind];
    const float *list =
        kind == FF_CORNER_POSITION ? work->positions : work->polygons->values[kind].items;
    if (place == FF_NO_INDEX || !list) {
        return NULL;
    }
    const float *value = list + place * ff_corner_width(kind);
    return kind == FF_CORNER_NORMAL && value[0] == 0 && value[1] == 0 && value[2] == 0 ? NULL
                                                                                       : value;
}

static bool spread_values(welding *work, ff_corner_kind kind) {
    size_t width = ff_corner_width(kind);
    size_t next = 0;
    for (size_t at = 0; at < work->face_count; at++) {
        const ff_face *face = face_at(work, at);
        for (size_t corner = face->first; corner < face->first + face->count; corner++, next++) {
            const float *value = value_of(work, corner, kind);
            if (value && !work->values[kind]) {
                work->values[kind] = FF_NEW(&work->scratch, float, width * work->corner_count);
                if (!work->values[kind]) {
                    return false;
                }
            }
            for (size_t part = 0; value && part < width; part++) {
                work->values[kind][width * next + part] = value[part];
            }
        }
    }
    return true;
}

static void list_elements(welding *work, uint32_t *indices) {
    uint32_t first = 0;
    for (size_t at = 0; at < work->face_count; at++) {
        const ff_face *face = face_at(work, at);
        size_t count = face->count > 3 ? 3 * ff_face_elements(face->count) : face->count;
        for (size_t place = 0; place < face->count; place++) {
            work->sources[first + place] =
                work->polygons->corners.items[face->first + place].of[FF_CORNER_POSITION];
        }
        if (face->count > 3 &&
            !ff_polygon_cut(work->positions, work->sources + first, face->count, indices)) {
            ff_warn_of_large_polygon(work->polygons->import);
        }
        for (uint32_t place = 0; place < count; place++) {
            indices[place] = first + (face->count > 3 ? indices[place] : place);
        }
        indices += count;
        first += face->count;
    }
}

static void find_vertices(welding *work, uint32_t *indices, size_t padded_count) {
    struct meshopt_Stream streams[FF_CORNER_KINDS + 1];
    size_t count = 0;
    for (int kind = 0; kind < FF_CORNER_KINDS; kind++) {
        size_t size = ff_corner_width(kind) * sizeof(float);
        if (work->values[kind]) {
            streams[count++] = (struct meshopt_Stream){work->values[kind], size, size};
        }
    }
    if (work->polygons->deforms) {
        streams[count++] =
            (struct meshopt_Stream){work->sources, sizeof(uint32_t), sizeof(uint32_t)};
    }
    work->vertex_count = meshopt_generateVertexRemapMulti(work->vertices, indices, padded_count,
                                                          work->corner_count, streams, count);
    for (size_t at = 0; at < work->index_count; at++) {
        indices[at] = work->vertices[indices[at]];
    }
}

// Each vertex's item. NULL if `items` is, or on failure.
static void *gather(const welding *work, const void *items, size_t size, bool *done) {
    uint8_t *copy =
        items && *done ? ff_import_array(work->polygons->import, work->vertex_count, size) : NULL;
    *done = *done && (copy || !items);
    for (size_t at = 0; copy && at < work->corner_count; at++) {
        if (work->vertices[at] != FF_NO_INDEX) {
            memcpy(copy + work->vertices[at] * size, (const uint8_t *)items + at * size, size);
        }
    }
    return copy;
}

static bool weld(welding *work, ff_piece_draft *piece) {
    ff_import *import = work->polygons->import;
    ff_mesh *mesh = &piece->mesh;
    size_t padded_count = (work->index_count + 2) / 3 * 3; // meshoptimizer expects triangles
    uint32_t *indices = FF_IMPORT_NEW(import, uint32_t, padded_count);
    if (!indices) {
        return false;
    }
    work->sources = FF_NEW(&work->scratch, uint32_t, work->corner_count);
    work->vertices = FF_NEW(&work->scratch, uint32_t, work->corner_count);
    bool done = work->sources && work->vertices;
    for (int kind = 0; done && kind < FF_CORNER_KINDS; kind++) {
        done = spread_values(work, kind);
    }
    if (!done) {
        return ff_fail_memory(import->error);
    }
    list_elements(work, indices);
    ff_fill_normals(work->values[FF_CORNER_POSITION], indices,
                    mesh->topology == FF_TRIANGLES ? work->index_count : 0,
                    work->values[FF_CORNER_NORMAL]);
    find_vertices(work, indices, padded_count);
    const float **arrays[] = {&mesh->positions, &mesh->normals, &mesh->uvs[0], &mesh->uvs[1],
                              &mesh->colors};
    for (int kind = 0; kind < FF_CORNER_KINDS; kind++) {
        *arrays[kind] =
            gather(work, work->values[kind], ff_corner_width(kind) * sizeof(float), &done);
    }
    piece->sources =
        gather(work, work->polygons->deforms ? work->sources : NULL, sizeof(uint32_t), &done);
    mesh->indices = indices;
    mesh->index_count = (uint32_t)work->index_count;
    mesh->vertex_count = (uint32_t)work->vertex_count;
    return done;
}

bool ff_weld_faces(const ff_polygons *polygons, const float *positions, const uint32_t *faces,
                   size_t count, ff_piece_draft *piece) {
    welding work = {polygons, positions, faces, count};
    piece->mesh.topology = ff_face_topology(face_at(&work, 0)->count);
    for (size_t at = 0; at < count; at++) {
        size_t corners = face_at(&work, at)->count;
        work.corner_count += corners;
        work.index_count += ff_face_elements(corners) * ff_topology_corners(piece->mesh.topology);
    }
    bool done = weld(&work, piece);
    ff_arena_free(&work.scratch);
    return done;
}
