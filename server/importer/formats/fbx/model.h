// What FBX calls a model: a node, with its chain of transforms.
#pragma once

#include "server/importer/formats/builder/curve.h"
#include "server/importer/formats/fbx/objects.h"

// Three curves each, and then one of the visibility.
enum { FF_FBX_TRANSLATION, FF_FBX_ROTATION, FF_FBX_SCALING, FF_FBX_VECTORS };
enum { FF_FBX_VISIBILITY = 3 * FF_FBX_VECTORS, FF_FBX_CURVES };

extern const char *const ff_fbx_vector_names[FF_FBX_VECTORS];

// What a child takes of its parent's scale.
typedef enum {
    FF_FBX_SCALE_ALONG_OWN_AXES, // RrSs
    FF_FBX_SCALE_AS_MATRIX,      // RSrs
    FF_FBX_SCALE_OF_GRANDPARENT  // Rrs
} ff_fbx_inheritance;

typedef struct ff_fbx_model {
    const ff_fbx_object *object;
    const struct ff_fbx_model *parent;
    const struct ff_fbx_model *target; // that a camera or a light looks at
    const char *name;
    uint32_t node, depth;
    ff_vec3 rest[FF_FBX_VECTORS];
    ff_curve curves[FF_FBX_CURVES]; // in the animation that is being read
    const char *order;              // of the axes of rotation; the first applies first
    ff_affine before_rotation, before_scaling, after_scaling; // from left to right
    ff_affine facing; // turns -Z to where it shines or looks
    ff_fbx_inheritance inheritance;
    bool scale_moves;    // in this animation, its own or an ancestor's
    ff_vec3 total_scale; // with what it inherits, unless that moves
} ff_fbx_model;

// Reads the properties of `model->object`.
void ff_fbx_model_read(ff_fbx_model *model);
// Call it for each model, parents first, whenever the curves have changed.
void ff_fbx_model_settle(ff_fbx_model *model);

// Our node's matrix. `up` is the file's.
ff_affine ff_fbx_model_transform(const ff_fbx_model *model, ff_vec3 up, double time);
// What applies to its geometry alone.
ff_affine ff_fbx_model_geometric(const ff_fbx_model *model);
