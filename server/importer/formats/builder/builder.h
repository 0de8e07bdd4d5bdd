// Puts a model together from pieces, Phong materials and the nodes of a file that is not glTF.
// A function that returns false or FF_NO_INDEX has filled the import's error.
#pragma once

#include "server/importer/formats/builder/phong.h"
#include "server/importer/formats/polygons/polygons.h"

// How deep nodes may lie in a file in which they refer to each other, and so may form a cycle.
enum { FF_MOST_NODE_DEPTH = 1024 };

// Starts as FF_BUILDER(import).
typedef struct {
    ff_import *import;
    ff_phong_cache phongs;
    ff_map placed;              // from pieces and their materials to their first mesh
    FF_ARRAY(ff_affine) worlds; // where each node lies in the model, at rest
    FF_ARRAY(ff_skin) skins;
    FF_ARRAY(ff_model_light) lights;
    FF_ARRAY(ff_model_camera) cameras;
    FF_ARRAY(ff_animation) animations;
    FF_ARRAY(ff_channel) channels; // of the animation that is being made
} ff_builder;

#define FF_BUILDER(its_import) ((ff_builder){(its_import), {(its_import)}})

// Hands the lists to the pack and frees the rest. Returns `done`, unless that fails.
bool ff_builder_finish(ff_builder *builder, bool done);

// `parent` is a node of this builder's, or FF_NO_INDEX. Returns the new node.
uint32_t ff_builder_add_node(ff_builder *builder, const char *name, uint32_t parent,
                             const ff_affine *matrix);
// Fails if the matrix is not finite.
bool ff_builder_set_matrix(ff_builder *builder, uint32_t node, const ff_affine *matrix);

// Dresses pieces in the materials of their slots, which are plain past `slot_count`, and puts them
// on the node; on a new child of it if it has meshes already. Returns the node that holds them,
// whose weights are zeros that the caller may change.
uint32_t ff_builder_place(ff_builder *builder, uint32_t node, ff_pieces pieces,
                          const ff_phong_use *slots, size_t slot_count);
// Places the pieces of each part on a new node of that name.
bool ff_builder_place_parts(ff_builder *builder, ff_pieces pieces, ff_names names,
                            const ff_phong_use *slots, size_t slot_count);

// The skin's arrays last as long as the import.
bool ff_builder_add_skin(ff_builder *builder, uint32_t node, ff_skin skin);

// A lens through which no picture could be taken is left out, with a warning.
bool ff_builder_add_camera(ff_builder *builder, uint32_t node, ff_model_camera camera);

// A light of the kind that shows a white surface in its colour, divided by the falloff.
typedef struct {
    ff_light_type type;
    ff_vec3 color;
    double falloff[3];               // times 1, the distance in metres, and its square
    bool in_watts;                   // as Blender has it, whatever the falloff says
    double inner_angle, outer_angle; // degrees from its axis
} ff_lamp;

// It shines along the node's -Z. `name` is for warnings.
bool ff_builder_add_lamp(ff_builder *builder, uint32_t node, const char *name, ff_lamp lamp);

// Whether a file's word on its maker names a Blender whose lights are in watts: 2.80 or later.
bool ff_names_modern_blender(ff_bytes creator);

// Turns by degrees about an axis, counter-clockwise.
ff_affine ff_affine_turn(ff_vec3 axis, double degrees);
// At `eye`, with -Z towards `target`.
ff_affine ff_affine_look(ff_vec3 eye, ff_vec3 target, ff_vec3 up);

static inline ff_affine ff_affine_move(ff_vec3 by) {
    return (ff_affine){{{1, 0, 0, by.x}, {0, 1, 0, by.y}, {0, 0, 1, by.z}}};
}

static inline ff_affine ff_affine_stretch(ff_vec3 by) {
    return (ff_affine){{{by.x, 0, 0, 0}, {0, by.y, 0, 0}, {0, 0, by.z, 0}}};
}

// Makes `inner` apply before all that `matrix` does so far.
static inline void ff_affine_append(ff_affine *matrix, ff_affine inner) {
    *matrix = ff_affine_multiply(matrix, &inner);
}

// Whether floats can hold it.
bool ff_affine_is_finite(const ff_affine *matrix);
