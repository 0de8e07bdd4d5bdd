// The readers of a Collada file's parts. Only what the scene uses is read.
#pragma once

#include "server/importer/formats/collada/document.h"

// The faces that one element of a <mesh>, such as <triangles>, lists.
typedef struct {
    const char *symbol;  // of their material
    uint32_t uv_sets[3]; // the numbers of their first sets of texture coordinates, or FF_NO_INDEX
} ff_collada_slot;

typedef struct {
    ff_pieces pieces; // their first positions are those of the <vertices>
    ff_collada_slot *slots;
    size_t slot_count;
} ff_collada_geometry;

bool ff_collada_read_geometry(ff_collada *file, const ff_xml *element, bool deforms,
                              ff_collada_geometry *geometry);

// The material that an <instance_geometry> or <instance_controller> binds to a slot.
bool ff_collada_bind_material(ff_collada *file, const ff_xml *instance, const ff_collada_slot *slot,
                              ff_phong_use *use);

// Each gives a node what an instance of it refers to. The whole hierarchy is there by now.
bool ff_collada_add_meshes(ff_collada *file, const ff_xml *instance, uint32_t node);
bool ff_collada_add_camera(ff_collada *file, const ff_xml *camera, uint32_t node);
bool ff_collada_add_light(ff_collada *file, const ff_xml *light, uint32_t node);

bool ff_collada_add_animations(ff_collada *file);

enum { FF_COLLADA_STEP_SIZE = 16 };

// One of the transforms that a <node> lists.
typedef struct {
    enum {
        FF_STEP_MATRIX,
        FF_STEP_TRANSLATE,
        FF_STEP_ROTATE,
        FF_STEP_SCALE,
        FF_STEP_LOOKAT,
        FF_STEP_SKEW
    } kind;
    double numbers[FF_COLLADA_STEP_SIZE];
} ff_collada_step;

// False if the element is no transform.
bool ff_collada_read_step(const ff_xml *element, ff_collada_step *step);
ff_affine ff_collada_step_matrix(const ff_collada_step *step);
