// Makes a model of a PLY file: triangles, lines or else a point cloud.
#include <string.h>

#include "server/importer/formats/builder/sides.h"
#include "server/importer/formats/formats.h"
#include "server/importer/formats/geometry.h"
#include "server/importer/formats/ply/ply.h"
#include "server/importer/formats/ply/splats.h"
#include "server/importer/formats/ptex/ptex.h"

// The triangles that one texture covers; all of them if there are not several.
typedef struct {
    uint32_t texture;
    size_t count;
    uint32_t *indices;
    // Where the file has what they are for.
    uint32_t *ids, *sources;
    float *uvs, *colors; // for each index
} triangles;

static size_t texture_count(const ff_ply *ply) {
    return ply->face_textures.items ? FF_MAX(ply->header.textures.count, 1) : 1;
}

static size_t triangles_of(const ff_ply *ply, size_t face) {
    return FF_MAX(ply->face_sizes.items[face], 2U) - 2;
}

static bool covers(const ff_ply *ply, uint32_t texture, size_t face) {
    return texture_count(ply) == 1 ||
           ply->face_textures.items[face] % texture_count(ply) == texture;
}

static bool allocate(ff_import *import, bool wanted, size_t count, void *array_address) {
    void *array = wanted ? ff_import_array(import, count, sizeof(uint32_t)) : NULL;
    memcpy(array_address, &array, sizeof array);
    return array || !wanted;
}

// Writes the face's triangles from number `first` on; in the file's own count that is `source`.
static void cut_face(ff_import *import, const ff_ply *ply, size_t face, size_t first_corner,
                     size_t first, size_t source, const triangles *out) {
    const uint32_t *corners = ply->corners.items + first_corner;
    size_t count = triangles_of(ply, face);
    if (!ff_polygon_cut(ply->vertices.positions, corners, count + 2, out->indices + 3 * first)) {
        ff_warn_of_large_polygon(import);
    }
    for (size_t i = 3 * first; i < 3 * (first + count); i++) {
        size_t place = out->indices[i];
        out->indices[i] = corners[place];
        if (out->uvs) {
            memcpy(out->uvs + 2 * i, ply->corner_uvs.items + 2 * (first_corner + place),
                   2 * sizeof(float));
        }
        if (out->colors) {
            memcpy(out->colors + 4 * i, ply->face_colors.items + 4 * face, 4 * sizeof(float));
        }
    }
    for (size_t i = 0; out->ids && i < count; i++) {
        out->ids[first + i] = ply->face_ids.items[face];
    }
    for (size_t i = 0; out->sources && i < count; i++) {
        out->sources[first + i] = (uint32_t)(source + i);
    }
}

static bool cut_faces(ff_import *import, const ff_ply *ply, triangles *out) {
    for (size_t face = 0; face < ply->face_sizes.count; face++) {
        out->count += covers(ply, out->texture, face) ? triangles_of(ply, face) : 0;
    }
    bool face_colors = ply->face_colors.items && !ply->vertices.colors;
    if (!ff_import_limit(import, triangles, out->count) ||
        !allocate(import, true, 3 * out->count, &out->indices) ||
        !allocate(import, ply->face_ids.items, out->count, &out->ids) ||
        !allocate(import, texture_count(ply) > 1, out->count, &out->sources) ||
        !allocate(import, ply->corner_uvs.items, 2 * (3 * out->count), &out->uvs) ||
        !allocate(import, face_colors, 4 * (3 * out->count), &out->colors)) {
        return false;
    }
    size_t corner = 0;
    size_t written = 0;
    size_t source = 0;
    for (size_t face = 0; face < ply->face_sizes.count; face++) {
        size_t count = triangles_of(ply, face);
        if (count > 0 && covers(ply, out->texture, face)) {
            cut_face(import, ply, face, corner, written, source, out);
            written += count;
        }
        source += count;
        corner += ply->face_sizes.items[face];
    }
    return true;
}

// Gives the mesh a material, and adds both.
static bool add_mesh(ff_import *import, const ff_ply *ply, ff_mesh mesh, uint32_t texture) {
    bool textured = mesh.uvs[0] && texture < ply->header.textures.count;
    mesh.material = (uint32_t)import->materials.count;
    ff_material *material = ff_add_plain_material(import, textured || mesh.colors);
    if (!material || (textured && !ff_import_map_file(import, material, FF_MAP_COLOR,
                                                      ply->header.textures.items[texture]))) {
        return false;
    }
    ff_mesh *added = ff_import_add_mesh(import);
    if (added) {
        *added = mesh;
    }
    return added != NULL;
}

static bool add_triangles(ff_import *import, const ff_ply *ply, uint32_t texture) {
    triangles cut = {.texture = texture};
    if (!cut_faces(import, ply, &cut)) {
        return false;
    }
    if (cut.count == 0) {
        return true;
    }
    ff_mesh mesh = ply->vertices;
    ff_fill_normals(mesh.positions, cut.indices, 3 * cut.count, (float *)mesh.normals);
    mesh.topology = FF_TRIANGLES;
    mesh.index_count = (uint32_t)(3 * cut.count);
    mesh.element_ids = cut.ids;
    mesh.source_elements = cut.sources;
    if (cut.uvs || cut.colors) {
        // Values that belong to faces keep them from sharing vertices.
        if (!ff_gather_vertices(import, &ply->vertices, cut.indices, mesh.index_count, &mesh)) {
            return false;
        }
        mesh.uvs[0] = cut.uvs ? cut.uvs : mesh.uvs[0];
        mesh.colors = cut.colors ? cut.colors : mesh.colors;
    } else {
        mesh.indices = cut.indices;
    }
    return add_mesh(import, ply, mesh, texture);
}

static bool add_lines(ff_import *import, const ff_ply *ply) {
    uint32_t *indices = FF_IMPORT_NEW(import, uint32_t, ply->edges.count);
    if (!indices) {
        return false;
    }
    ff_mesh mesh = ply->vertices;
    mesh.topology = FF_LINES;
    mesh.index_count = (uint32_t)ply->edges.count;
    mesh.indices = memcpy(indices, ply->edges.items, ply->edges.count * sizeof *indices);
    return add_mesh(import, ply, mesh, 0);
}

static bool add_model(ff_import *import, const ff_ply *ply) {
    for (uint32_t texture = 0; texture < texture_count(ply); texture++) {
        if (!add_triangles(import, ply, texture)) {
            return false;
        }
    }
    if (!ff_separate_sides(import)) {
        return false;
    }
    if (ply->edges.count > 0) {
        return add_lines(import, ply);
    }
    ff_mesh points = ply->vertices;
    points.topology = FF_POINTS;
    points.index_count = points.vertex_count;
    return import->meshes.count > 0 || add_mesh(import, ply, points, 0);
}

static bool read_ply(ff_import *import) {
    ff_file parameters;
    if (!ff_ptex_find(import, &parameters)) {
        return false;
    }
    ff_ply ply = {0};
    bool done = ff_ply_header_read(import, &ply.header);
    const bool holds_splats = done && ff_ply_holds_splats(&ply.header);
    done = done && (!holds_splats || ff_ply_read_splats(import, &ply.header));
    // Release 1.0.0 took any splats for points.
    if (holds_splats ? !done && ff_import_excuse(import) : done) {
        done = ff_ply_read(import, &ply) &&
               (parameters.path ? ff_ptex_read(import, &ply, parameters) : add_model(import, &ply));
    }
    ff_ply_release(&ply);
    return done;
}

const ff_file_format ff_format_ply = {.name = "PLY",
                                      .extensions = "ply",
                                      .is_model = true,
                                      .recognises = ff_ply_recognises,
                                      .read = read_ply};
