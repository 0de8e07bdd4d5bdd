// Instances of hierarchies as an Embree scene. Embree builds a scene anew when one instance moves,
// so many are divided among the cells of a grid, each a scene of its own. The grid follows from the
// instances alone, and so does the order in which a ray meets them.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/rays/grid.h"

// Starts as {0}. It must not move in memory.
typedef struct {
    bool is_divided;                // then the top scene's primitives are cells
    FF_ARRAY(uint32_t) first_items; // by the `instID` of a hit

    // instances.c's own.
    const ff_embree *embree;
    struct ff_ray_cell *cells; // by their place in the grid
    size_t cell_count;
    FF_ARRAY(const struct ff_ray_cell *) occupied;
    RTCScene over_cells;
} ff_ray_instances;

// What a query of rays in the top scene brings.
typedef struct {
    ff_embree_query embree;
    uint32_t first_instance; // a filter adds it to a hit's `instID`
} ff_instance_query;

// Returns the top scene, which lasts until the next call; NULL if there is no memory. Embree's
// errors are left with it.
RTCScene ff_ray_instances_set(ff_ray_instances *all, const ff_embree *embree,
                              ff_ray_instance_list wanted);
// Leaves it as {0}.
void ff_ray_instances_free(ff_ray_instances *all);

// The scene of a primitive of a divided top scene, and what to add to an `instID` in it.
RTCScene ff_ray_cell_scene(const ff_ray_instances *all, unsigned primitive,
                           uint32_t *first_instance);
