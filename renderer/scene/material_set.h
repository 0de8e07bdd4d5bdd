// Decides which material each of a model's meshes wears under one node's overrides.
#pragma once

#include "protocol/base/map.h"
#include "renderer/scene/library.h"

typedef struct {
    const ff_pack *model;
    uint32_t variant;
    const ff_material *replacement; // for all the model's own, or NULL
    const ff_material **own;        // the model's own after patches, by index
    const ff_material **for_parts;  // by the index of the node's override; NULL if it has none
    const ff_part *parts;
} ff_material_set;

// Adds all that decides a set, apart from the model. Fails on an unknown material name.
bool ff_material_set_digest(ff_digest *digest, const ff_node *node, const ff_map *materials,
                            ff_error *error);

// `owner` keeps the materials alive; the lists live in `scratch`. With `model` NULL, this only
// opens the textures, so that those which are missing are noted.
bool ff_material_set_fill(ff_material_set *material_set, const ff_pack *model, const ff_node *node,
                          const ff_map *materials, ff_resource *owner, ff_arena *scratch,
                          ff_error *error);

// Which of the model's own materials a mesh has in the node's variant; FF_NO_INDEX for a shape.
uint32_t ff_material_set_own_index(const ff_material_set *material_set, const ff_mesh *mesh);

// `part` is the override whose material applies, or NULL.
const ff_material *ff_material_set_choose(const ff_material_set *material_set, const ff_mesh *mesh,
                                          const ff_part *part);
