// Where in a stage shadows can come from.
#pragma once

#include "renderer/prepare/item_tree.h"

typedef struct {
    ff_box all;
    // The same without a floor. A thin slab hardly shadows itself, so seen from any light,
    // every shadow that matters falls on or comes from what is in this box.
    ff_box detail;
    size_t floor;   // 1 + its index in the stage's items; 0 if there is none
    int floor_axis; // of its mesh, along which it is thin
} ff_caster_bounds;

// The last mesh whose vertices were looked through. Zero it when the stage's makeup changes.
typedef struct {
    const ff_mesh *mesh;
    int axis;
    bool is_slab;
} ff_slab_finding;

ff_caster_bounds ff_find_casters(const ff_stage *stage, const ff_item_tree *tree,
                                 ff_slab_finding *last);
