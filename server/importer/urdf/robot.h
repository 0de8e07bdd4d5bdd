// A URDF file while it is read, for this folder's files.
#pragma once

#include "server/importer/urdf/outline.h"
#include "server/importer/urdf/urdf.h"
#include "server/importer/urdf/urdfdom.h"

typedef struct {
    ff_import *import;
    ff_file_reader *read_mesh;
    ff_urdf_outline outline;
    ff_urdfdom *parsed;
    ff_map contents;  // by a mesh file's bytes, or by shape
    ff_map materials; // 1 + the index in the import of each that has been added
} ff_robot;

// Some meshes, placed within a visual.
typedef struct {
    ff_affine to_visual;
    const ff_model_node *node; // gives the meshes and their instances
} ff_placed_meshes;

// What a visual shows, before its own material is applied. None of it is in the import yet.
typedef struct {
    FF_LIST(ff_placed_meshes) placed;
    const ff_mesh *meshes;
    const ff_material *materials;
} ff_visual_content;

// As ff_import_find, and for `package://` and `file://` too.
bool ff_robot_find(ff_robot *robot, const char *reference, ff_file *file);
// Each file and shape is read once. NULL on failure.
const ff_visual_content *ff_robot_content(ff_robot *robot, const char *link,
                                          const ff_urdf_visual *visual);

// Adds the nodes that draw a link, below its own.
bool ff_robot_add_visuals(ff_robot *robot, const ff_outlined_link *link, uint32_t node);

static inline ff_affine ff_urdf_origin_matrix(const ff_urdf_origin *origin, ff_vec3 scale) {
    const double *at = origin->position;
    return ff_affine_compose(FF_VEC3(at[0], at[1], at[2]), origin->rotation, scale);
}

// Whether the numbers are small enough to compute with.
static inline bool ff_urdf_in_range(const double *numbers, size_t count) {
    bool in_range = true;
    for (size_t at = 0; at < count; at++) {
        in_range &= fabs(numbers[at]) <= 1e15;
    }
    return in_range;
}

static inline bool ff_urdf_matrix_in_range(const ff_affine *matrix) {
    return ff_urdf_in_range(matrix->rows[0], 4) && ff_urdf_in_range(matrix->rows[1], 4) &&
           ff_urdf_in_range(matrix->rows[2], 4);
}
