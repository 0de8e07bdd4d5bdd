// An inline mesh.
#include "protocol/document/tables.h"

static const char *const modes[] = {"triangles", "lines", "points"};

static const ff_field fields[] = {
    {"positions", FF_AT(ff_mesh_desc, positions), FF_LIST_OF(&ff_coordinate_type),
     "x, y and z of each vertex, in one flat list", .required = true},
    {"indices", FF_AT(ff_mesh_desc, indices), FF_LIST_OF(&ff_uint32_type),
     "The vertices of each element; by default all of them in order"},
    {"normals", FF_AT(ff_mesh_desc, normals), FF_LIST_OF(&ff_float_type),
     "Three numbers a vertex; without them triangles are flat and points unlit"},
    {"uvs", FF_AT(ff_mesh_desc, uvs), FF_LIST_OF(&ff_float_type),
     "Two numbers a vertex; 0, 0 is a texture's top-left corner"},
    {"colors", FF_AT(ff_mesh_desc, colors), FF_LIST_OF(FF_FLOAT(FF_AT_LEAST(0))),
     "Three or four linear numbers a vertex"},
    {"ids", FF_AT(ff_mesh_desc, ids), FF_LIST_OF(&ff_uint32_type), "One id a vertex"},
    {"mode", FF_AT(ff_mesh_desc, mode), FF_ENUM(modes), "What the vertices make"},
};

static bool check_length(ff_reader *reader, const char *key, const void *items, size_t count,
                         size_t vertices, size_t each) {
    return !items || count == vertices * each ||
           ff_fail_at(reader, key, FF_ERR_INVALID_VALUE,
                      "\"%s\" has %zu numbers, but %zu vertices need %zu", key, count, vertices,
                      vertices * each);
}

static bool check_elements(ff_reader *reader, const ff_mesh_desc *mesh, size_t vertices) {
    for (size_t at = 0; at < mesh->indices.count; at++) {
        if (mesh->indices.items[at] >= vertices) {
            ff_error_set(reader->error, FF_ERR_INVALID_VALUE,
                         "\"indices\" holds %u, but the mesh has only %zu vertices",
                         mesh->indices.items[at], vertices);
            ff_error_prefix(reader->error, "%zu", at);
            return ff_fail_within(reader->error, "indices");
        }
    }
    size_t each = mesh->mode == FF_TRIANGLES ? 3 : mesh->mode == FF_LINES ? 2 : 1;
    size_t corners = mesh->indices.items ? mesh->indices.count : vertices;
    const char *key = mesh->indices.items ? "indices" : "positions";
    const ff_check *check = reader->context;
    if (check && mesh->mode == FF_TRIANGLES && corners / each > check->limits.triangles) {
        return ff_fail_at(reader, key, FF_ERR_OVER_LIMIT, "the mesh has more than %ju triangles",
                          (uintmax_t)check->limits.triangles);
    }
    return corners % each == 0 ||
           ff_fail_at(reader, key, FF_ERR_INVALID_VALUE,
                      "\"%s\" gives %zu vertices, but %s need a multiple of %zu", key, corners,
                      modes[mesh->mode], each);
}

static bool finish_mesh(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_mesh_desc *mesh = value;
    if (mesh->positions.count % 3 != 0) {
        return ff_fail_at(reader, "positions", FF_ERR_INVALID_VALUE,
                          "\"positions\" has %zu numbers, which is not three a vertex",
                          mesh->positions.count);
    }
    size_t vertices = mesh->positions.count / 3;
    size_t channels = mesh->colors.count > 3 * vertices ? 4 : 3;
    return check_elements(reader, mesh, vertices) &&
           check_length(reader, "normals", mesh->normals.items, mesh->normals.count, vertices, 3) &&
           check_length(reader, "uvs", mesh->uvs.items, mesh->uvs.count, vertices, 2) &&
           check_length(reader, "colors", mesh->colors.items, mesh->colors.count, vertices,
                        channels) &&
           check_length(reader, "ids", mesh->ids.items, mesh->ids.count, vertices, 1);
}

const ff_type ff_mesh_type = {
    FF_STRUCT(ff_mesh_desc, fields), .name = "Mesh", .help = "Geometry written into the scene",
    .defaults = &(const ff_mesh_desc){FF_TRIANGLES}, .finish = finish_mesh};
