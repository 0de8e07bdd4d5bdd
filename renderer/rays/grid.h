// Divides instances among cubes of a few hundred each. It seldom changes when a few of them move.
#pragma once

#include "protocol/scene.h"
#include "renderer/rays/embree.h"

typedef struct {
    RTCScene hierarchy;
    float transform[3][4];
    float centre[3];
    uint32_t first_item; // in the stage
} ff_ray_instance;

typedef FF_LIST(ff_ray_instance) ff_ray_instance_list;

// The cells at its rim reach outwards without end.
typedef struct {
    size_t cell_count; // 1 for few instances
    double cells_a_metre;
    double corner[3]; // in cells
} ff_instance_grid;

ff_instance_grid ff_choose_instance_grid(ff_ray_instance_list instances);
size_t ff_grid_cell_of(const ff_instance_grid *grid, const ff_ray_instance *instance);
