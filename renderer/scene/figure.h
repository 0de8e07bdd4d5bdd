// A node's content, posed and dressed, in the node's own space. Nodes that differ only in where
// they are share one figure, so moving a node rebuilds nothing.
#pragma once

#include "protocol/base/map.h"
#include "renderer/scene/lettering.h"

// Which of a model's meshes a piece shows. It stays the same from pose to pose.
typedef struct {
    uint32_t node, mesh, instance;
} ff_piece_source;

typedef struct {
    const ff_mesh *mesh;
    const ff_material *material;
    const char *part;    // the model's node, or NULL
    ff_affine to_figure; // from the mesh's positions
    ff_maybe_uint32 id, class_id;
    uint32_t id_part;       // the model's node that gave `id`; FF_NO_INDEX if its material did
    uint32_t own_material;  // the model's for this mesh, whatever replaces it; or FF_NO_INDEX
    uint32_t material_part; // which of the node's `parts` replaces it, or FF_NO_INDEX
    ff_piece_source source;
} ff_piece;

typedef struct {
    ff_model_light light;
    ff_affine to_figure;
} ff_figure_light;

typedef struct {
    FF_LIST(ff_piece) pieces; // the visible ones, by ascending source
    FF_LIST(ff_figure_light) lights;
    const ff_pack *model;
    const ff_affine *parts; // from each of the model's nodes to the figure
    ff_box bounds;
    ff_uint32s mesh_ids; // ascending
    uint32_t largest_class;
    ff_digest labels; // differs between figures whose ids or classes do
    ff_digest looks;  // the same for figures that differ only in where joints put their pieces
    ff_digest form;   // the same for those that differ in that or in their materials
    ff_lettering *lettering; // of text in the default font; else NULL
} ff_figure;

// A resource whose value is the figure of a node with content. `materials` holds the scene's
// material entries by name. Error pointers are relative to the node.
ff_resource *ff_figure_obtain(ff_library *library, const ff_node *node, const ff_map *materials,
                              ff_error *error);

// The piece with this source, or NULL.
const ff_piece *ff_figure_find_piece(const ff_figure *figure, ff_piece_source source);

// The first of the model's nodes with this name, or FF_NO_INDEX. `figure` may be NULL.
uint32_t ff_figure_find_part(const ff_figure *figure, const char *name);
