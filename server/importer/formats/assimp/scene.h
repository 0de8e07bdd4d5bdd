// Turns a file that Assimp reads into the import's meshes, materials, nodes and animations.
#pragma once

#include <assimp/scene.h>

#include "server/importer/formats/assimp/mtl.h"

typedef enum { FF_OBJ, FF_STL, FF_FBX, FF_COLLADA } ff_assimp_format;

// The name under which Assimp finds `ff_assimp_source.materials`.
#define FF_MATERIAL_LIBRARY "materials.mtl"

// Assimp sees these bytes and no other file.
typedef struct {
    ff_assimp_format format;
    ff_bytes model;
    const ff_material_library *materials; // of an OBJ file, else NULL
    ff_vec3 origin;                       // what was taken off every position
} ff_assimp_source;

bool ff_assimp_read(ff_import *import, const ff_assimp_source *source);

// The rest is for this folder's stages.

typedef struct {
    uint32_t first, count;
} ff_mesh_range;

typedef struct {
    ff_import *import;
    const ff_assimp_source *source;
    const struct aiScene *scene;
    uint32_t (*materials)[2]; // one more than ours, for each of Assimp's: plain, and tinted
    ff_mesh_range *meshes;    // ours, for each of Assimp's
    ff_bytes *embedded;       // lasting copies of the scene's images, made when first used
    ff_map merged;            // from the images that went into a texture to that texture
    ff_map bump_maps;         // from an image to whether it holds normals
    ff_map nodes_by_name;     // to one more than the node's index
} ff_conversion;

// Adds the material when it is first asked for. A `tinted` one leaves the colour to the vertices.
bool ff_assimp_material(ff_conversion *work, unsigned index, bool tinted, uint32_t *added);
bool ff_assimp_add_maps(ff_conversion *work, const struct aiMaterial *from, ff_material *material);
bool ff_assimp_add_meshes(ff_conversion *work);
bool ff_assimp_add_nodes(ff_conversion *work);
bool ff_assimp_add_animations(ff_conversion *work);

// FF_NO_INDEX if there is none.
static inline uint32_t ff_assimp_find_node(const ff_conversion *work, const struct aiString *name) {
    return (uint32_t)(uintptr_t)ff_map_get(&work->nodes_by_name, name->data, name->length) - 1;
}
