// The map of the ground's soft shadow, kept until a caster or the ground changes.
#pragma once

#include "renderer/cpu/draw/surfaces.h"
#include "renderer/prepare/ground.h"

// Starts as {0}; release it with free(map.values).
typedef struct {
    float *values;
    bool drawn;
    uint64_t changes_seen;
    ff_affine to_contact;
} ff_contact_map;

// Sets the lighting's `contact`, and adds to `triangles`. False if there is no memory.
bool ff_contact_map_update(ff_contact_map *map, ff_workshop *workshop, const ff_geometry *geometry,
                           const ff_ground_fit *fit, uint64_t *triangles, ff_lighting *lighting);
