// The triangles of a frame's objects, as the annotations' `meshes` give them.
#pragma once

#include "clients/cli/local/trees.h"
#include "clients/cli/remote/frames.h"

// In the world. Starts as {0}.
typedef struct {
    size_t vertex_count, triangle_count;
    ff_vec3 *positions; // finite
    uint8_t *colors;    // three a vertex
    uint32_t *indices;  // three a triangle, in range
} ff_object_mesh;

// The `outputs` and `annotations` of a request for them. `choice` is the value of `meshes`.
const cJSON *ff_mesh_request(ff_trees *trees, const cJSON *choice);

// An object with no mesh gives an empty one. Free it even on failure.
bool ff_read_object_mesh(const cJSON *object, ff_object_mesh *mesh, ff_error *error);
void ff_object_mesh_free(ff_object_mesh *mesh);
