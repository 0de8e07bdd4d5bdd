// The readers of a glTF file's parts. Only what the drawn scene uses is read, and each item once.
#pragma once

#include "server/importer/gltf/document.h"

typedef struct {
    uint32_t index;      // in the pack
    uint32_t uv_sets[2]; // the TEXCOORD_n that a mesh with this material needs as its two sets
} ff_gltf_material;

// With a NULL item, glTF's default material. NULL on failure.
const ff_gltf_material *ff_gltf_read_material(ff_gltf *gltf, ff_gltf_item *item);

// Something that an animation may drive. Ours is `factor` times glTF's value, plus `shift`.
typedef struct {
    ff_property property;
    uint32_t place, width;
    float least, most;
    double factor, shift;
} ff_gltf_property;

// `path` is like "pbrMetallicRoughness/baseColorFactor". False if it cannot be animated.
bool ff_gltf_find_material_property(const char *path, ff_gltf_property *found);

// Sets one of the material's maps from a textureInfo, and returns its TEXCOORD number.
uint32_t ff_gltf_read_map(ff_gltf *gltf, const cJSON *info, ff_material *material,
                          ff_map_slot slot);

// A glTF mesh is a run of the pack's meshes, one for each primitive.
typedef struct {
    uint32_t first, count;
    size_t target_count;    // the most of any primitive
    uint32_t joints_needed; // 0 if none is skinned
} ff_gltf_mesh;

// NULL if `item` is, or on failure.
const ff_gltf_mesh *ff_gltf_read_mesh(ff_gltf *gltf, ff_gltf_item *item);

// Adds every node to the pack, parents first, and sets `node_places`.
void ff_gltf_read_hierarchy(ff_gltf *gltf);
// Gives the nodes of the scene their meshes, skins, lights and cameras.
void ff_gltf_read_contents(ff_gltf *gltf);
void ff_gltf_read_animations(ff_gltf *gltf);

// From sixteen numbers, column by column.
ff_affine ff_gltf_affine(const double columns[16]);
