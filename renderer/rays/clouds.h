// The items of a stage that are Gaussian splats, and what one splat is like as a surface.
#pragma once

#include "protocol/pack/splats.h"
#include "renderer/scene/stage.h"

typedef struct {
    uint32_t item;
    float opacity;
    ff_affine to_mesh; // from the world
    ff_splat_tree tree;
} ff_ray_cloud;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_ray_cloud) list;
    ff_box bounds; // in the world, with the splats that the items' bounds leave out
} ff_ray_clouds;

// Those that a transform flattens are left out. False if there is no memory.
bool ff_ray_clouds_gather(ff_ray_clouds *clouds, const ff_stage *stage);

// Linear; its mean over all directions.
ff_vec3 ff_splat_albedo(const ff_item *item, uint32_t element);
// At right angles to its two longer axes, on the side that a ray in this direction sees.
ff_vec3 ff_splat_normal(const ff_item *item, uint32_t element, ff_vec3 direction);
