#include "renderer/scene/content.h"

#include <string.h>

#include "protocol/pack/shapes.h"
#include "renderer/scene/lettering.h"

static ff_digest shape_digest(ff_shape shape) {
    ff_digest digest = {0};
    ff_digest_text(&digest, "shape");
    ff_digest_value(&digest, shape);
    return digest;
}

ff_digest ff_content_digest(const ff_node *node) {
    if (node->content == FF_CONTENT_SHAPE) {
        return shape_digest(node->shape);
    }
    ff_digest digest = {0};
    ff_digest_value(&digest, node->content);
    if (node->content == FF_CONTENT_MESH) {
        ff_digest_value(&digest, node->mesh->mode);
        ff_digest_number(&digest, node->mesh->indices.items != NULL);
        ff_digest_list(&digest, node->mesh->positions);
        ff_digest_list(&digest, node->mesh->indices);
        ff_digest_list(&digest, node->mesh->normals);
        ff_digest_list(&digest, node->mesh->uvs);
        ff_digest_list(&digest, node->mesh->colors);
        ff_digest_list(&digest, node->mesh->ids);
    } else if (node->content == FF_CONTENT_TEXT) {
        ff_digest_text(&digest, node->text);
        ff_digest_text(&digest, node->font);
    } else {
        ff_digest_text(&digest, node->content == FF_CONTENT_IMAGE ? node->image : node->asset);
    }
    return digest;
}

// Makes the resource a model of one mesh, in the default material.
static bool wrap_mesh(ff_resource *resource, const ff_mesh *mesh, ff_error *error) {
    static const ff_model_node node = {.name = "",
                                       .parent = FF_NO_INDEX,
                                       .rotation = {0, 0, 0, 1},
                                       .scale = {{1, 1, 1}},
                                       .mesh_count = 1,
                                       .skin = FF_NO_INDEX,
                                       .light = FF_NO_INDEX,
                                       .camera = FF_NO_INDEX};
    const ff_mesh *copy = ff_arena_copy(&resource->arena, mesh, sizeof *mesh);
    if (!copy) {
        return ff_fail_memory(error);
    }
    resource->lingers = true;
    resource->pack = (ff_pack){.meshes = {copy, 1}, .nodes = {&node, mesh->index_count > 0}};
    return true;
}

static bool make_shape(ff_resource *resource, const void *shape, ff_error *error) {
    ff_mesh mesh;
    return ff_shape_build(*(const ff_shape *)shape, &resource->arena, &mesh, error) &&
           wrap_mesh(resource, &mesh, error);
}

// Floats are precise near zero only, so a mesh that lies far off is stored about its centre.
// Others keep their coordinates, and so their shared edges with neighbouring meshes.
static ff_vec3 choose_origin(ff_doubles positions) {
    enum { FAR_OFF_IN_SIZES = 16 };
    ff_box box = FF_EMPTY_BOX;
    for (size_t at = 0; at < positions.count; at += 3) {
        const double *point = &positions.items[at];
        ff_box_add_point(&box, FF_VEC3(point[0], point[1], point[2]));
    }
    ff_vec3 centre = ff_box_centre(&box);
    double size = ff_length(ff_subtract(box.max, box.min));
    return ff_length(centre) > FAR_OFF_IN_SIZES * size ? centre : FF_VEC3(0, 0, 0);
}

static bool copy_positions(ff_mesh *mesh, ff_doubles source, ff_arena *arena, ff_error *error) {
    float *positions = FF_NEW(arena, float, source.count);
    if (!positions) {
        return ff_fail_memory(error);
    }
    mesh->origin = choose_origin(source);
    for (size_t at = 0; at < source.count; at++) {
        positions[at] = (float)(source.items[at] - mesh->origin.at[at % 3]);
        if (!isfinite(positions[at])) {
            return ff_fail(error, FF_ERR_INVALID_VALUE, "the mesh's positions lie too far apart");
        }
    }
    mesh->positions = positions;
    return true;
}

static const uint32_t *copy_indices(const ff_mesh *mesh, ff_uint32s source, ff_arena *arena) {
    uint32_t *indices = FF_NEW(arena, uint32_t, mesh->index_count);
    for (uint32_t at = 0; indices && at < mesh->index_count; at++) {
        indices[at] = source.items ? source.items[at] : at;
    }
    return indices;
}

static const float *copy_colors(const ff_mesh *mesh, ff_floats source, ff_arena *arena) {
    float *colors = FF_NEW(arena, float, 4 * (size_t)mesh->vertex_count);
    size_t channels = source.count == 3 * (size_t)mesh->vertex_count ? 3 : 4;
    for (size_t vertex = 0; colors && vertex < mesh->vertex_count; vertex++) {
        colors[4 * vertex + 3] = 1;
        memcpy(&colors[4 * vertex], &source.items[channels * vertex], channels * sizeof *colors);
    }
    return colors;
}

#define COPY_LIST(arena, list)                                                                     \
    ((list).count ? ff_arena_copy(arena, (list).items, (list).count * sizeof *(list).items) : NULL)

static bool make_inline_mesh(ff_resource *resource, const void *source, ff_error *error) {
    const ff_mesh_desc *desc = source;
    ff_arena *arena = &resource->arena;
    ff_mesh mesh = {.topology = desc->mode, .vertex_count = (uint32_t)(desc->positions.count / 3)};
    mesh.index_count = desc->indices.items ? (uint32_t)desc->indices.count : mesh.vertex_count;
    mesh.index_count -= mesh.index_count % ff_topology_corners(mesh.topology);
    if (mesh.index_count == 0) {
        return wrap_mesh(resource, &mesh, error);
    }
    if (!copy_positions(&mesh, desc->positions, arena, error)) {
        return false;
    }
    mesh.indices = copy_indices(&mesh, desc->indices, arena);
    mesh.normals = COPY_LIST(arena, desc->normals);
    mesh.uvs[0] = COPY_LIST(arena, desc->uvs);
    mesh.ids = COPY_LIST(arena, desc->ids);
    mesh.colors = desc->colors.count ? copy_colors(&mesh, desc->colors, arena) : NULL;
    if (!mesh.indices || (desc->normals.count && !mesh.normals) ||
        (desc->uvs.count && !mesh.uvs[0]) || (desc->ids.count && !mesh.ids) ||
        (desc->colors.count && !mesh.colors)) {
        return ff_fail_memory(error);
    }
    return ff_mesh_prepare(&mesh, arena, error) && wrap_mesh(resource, &mesh, error);
}

static ff_resource *open_shape(ff_library *library, ff_shape shape, ff_error *error) {
    return ff_library_obtain(library, shape_digest(shape), make_shape, &shape, error);
}

ff_resource *ff_content_open(ff_library *library, const ff_node *node, ff_digest digest,
                             ff_error *error) {
    switch (node->content) {
    case FF_CONTENT_SHAPE:
        return open_shape(library, node->shape, error);
    case FF_CONTENT_IMAGE:
        return open_shape(library, FF_SHAPE_QUAD, error);
    case FF_CONTENT_MESH:
        return ff_library_obtain(library, digest, make_inline_mesh, node->mesh, error);
    case FF_CONTENT_TEXT:
        // An uploaded font is never parsed here: the importer sets its text.
        return node->font
                   ? ff_library_open(library, &(ff_recipe){FF_RECIPE_TEXT, node->font, node->text},
                                     error)
                   : ff_library_obtain(library, digest, ff_lettering_make, node->text, error);
    default:
        return ff_library_open_asset(library, node->asset, FF_ASSET_MODEL, error);
    }
}
