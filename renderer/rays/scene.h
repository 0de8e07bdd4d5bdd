// A stage's triangles as an Embree scene. Points and lines are not in it. It follows the stage's
// changes, and what is found in it does not depend on what it held before.
#pragma once

#include "renderer/rays/clouds.h"
#include "renderer/rays/hierarchies.h"
#include "renderer/rays/instances.h"

// What the filter of hits needs to know of an item.
enum {
    FF_RAY_ITEM_TWO_SIDED = 1 << 0,
    FF_RAY_ITEM_CUT = 1 << 1,
    FF_RAY_ITEM_BLENDED = 1 << 2,
    FF_RAY_ITEM_CASTS_NO_SHADOW = 1 << 3,
    FF_RAY_ITEM_GLASS = 1 << 4,
    FF_RAY_ITEM_TURNED = 1 << 5 // its triangles were merged through a mirror
};

// Starts as {0}, which costs nothing. One thread changes it; between changes any may cast rays.
typedef struct ff_ray_scene {
    bool for_many_rays;   // set it first: small stages are then merged
    const ff_item *items; // of the latest update's stage
    ff_vec3 origin;       // in the world; rays are relative to it
    ff_ray_clouds clouds;

    // This folder's own.
    ff_embree embree;
    ff_hierarchies hierarchies;
    RTCScene top;
    bool merged; // that has a geometry for each item, and no instances
    uint64_t revision;
    float reach;    // from the origin along each axis; a ray from farther meets nothing
    double stretch; // of the radius within which a nearest point is looked for
    ff_ray_instances instances;
    // Consecutive items of one object that share a transform share a hierarchy, as a model's meshes
    // often lie through each other.
    FF_ARRAY(ff_ray_instance) wanted;
    FF_ARRAY(uint8_t) traits; // of each item
    unsigned all_traits;      // of any
    FF_ARRAY(const ff_mesh *) meshes;
} ff_ray_scene;

// Precision is best around `focus`, in the world. The stage's items must stay while rays are cast.
bool ff_ray_scene_update(ff_ray_scene *scene, const ff_stage *stage, ff_vec3 focus,
                         ff_error *error);
// Call this before a mesh is changed or freed.
void ff_ray_scene_forget(ff_ray_scene *scene, const void *mesh_or_texture);
void ff_ray_scene_free(ff_ray_scene *scene);
