// A stage's items as the tracer reads them at a hit. For C and C++.
#pragma once

#include "renderer/prepare/batches.h"

// A material on meshes with the same attributes. Hits are shaded a look at a time.
typedef struct {
    ff_prepared_material material; // with the maps that only the tracer reads
    uint32_t features;
} ff_look;

typedef struct {
    float to_rays[3][4]; // from the mesh's positions
    float color[4];
    float setup;
    float mirror;          // -1 if it is mirrored, else 1
    int32_t casts;         // all bits set if it casts shadows
    int32_t first_emitter; // its first triangle among the emitters, or -1
    const ff_mesh *mesh;
    uint32_t look;
} ff_traced_item;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_look) looks;
    FF_ARRAY(ff_traced_item) items; // beside the stage's
    uint32_t features;              // of any look
} ff_traced_items;

// Rays are relative to `origin`. False if there is no memory.
bool ff_traced_items_list(ff_traced_items *list, const ff_stage *stage, const ff_batches *batches,
                          ff_vec3 origin);
void ff_traced_items_free(ff_traced_items *list);
