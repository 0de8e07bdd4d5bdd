#include "clients/cli/remote/meshes.h"

#include <limits.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

const cJSON *ff_mesh_request(ff_trees *trees, const cJSON *choice) {
    const cJSON *request = ff_tree_literal(
        trees, "{\"outputs\":{},\"annotations\":{\"split\":true,\"visible_only\":true}}");
    return ff_tree_set(trees, request, "/annotations/meshes", choice);
}

// Returns the items for free(), or NULL if there is no memory. Bad text gives none.
static void *decode(const cJSON *object, const char *pointer, size_t item_size, size_t *count) {
    const char *text = ff_tree_get_text(object, pointer, "");
    size_t length = strnlen(text, INT_MAX);
    uint8_t *bytes = malloc(length / 4 * 3 + 1);
    int size =
        bytes && length % 4 == 0 ? EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)length) : 0;
    *count = (size_t)FF_MAX(size, 0) / item_size;
    return bytes;
}

bool ff_read_object_mesh(const cJSON *object, ff_object_mesh *mesh, ff_error *error) {
    size_t color_count;
    mesh->positions = decode(object, "/mesh/positions", sizeof(ff_vec3), &mesh->vertex_count);
    mesh->colors = decode(object, "/mesh/colors", 3, &color_count);
    mesh->indices = decode(object, "/mesh/indices", 3 * sizeof(uint32_t), &mesh->triangle_count);
    if (!mesh->positions || !mesh->colors || !mesh->indices) {
        return ff_fail_memory(error);
    }
    bool is_sound = color_count == mesh->vertex_count;
    for (size_t at = 0; at < mesh->vertex_count; at++) {
        is_sound &= isfinite(ff_length(mesh->positions[at]));
    }
    for (size_t at = 0; at < 3 * mesh->triangle_count; at++) {
        is_sound &= mesh->indices[at] < mesh->vertex_count;
    }
    return is_sound || ff_fail(error, FF_ERR_INTERNAL, "the server sent a damaged mesh");
}

void ff_object_mesh_free(ff_object_mesh *mesh) {
    free(mesh->positions);
    free(mesh->colors);
    free(mesh->indices);
    *mesh = (ff_object_mesh){0};
}
