// The depth maps towards the patches of the sky, kept until a caster or a frustum changes.
#pragma once

#include "renderer/cpu/draw/surfaces.h"
#include "renderer/cpu/post/filters.h"
#include "renderer/prepare/sky.h"

// Starts as {0}; release it with free(maps.depths).
typedef struct {
    uint16_t *depths;
    uint64_t changes_seen;
    ff_frustum drawn[FF_MOST_SKY_PATCHES]; // zero if the map holds nothing
} ff_sky_maps;

// Adds to `triangles`. False if there is no memory.
bool ff_sky_maps_update(ff_sky_maps *maps, ff_workshop *workshop, const ff_geometry *geometry,
                        const ff_sky *sky, uint64_t *triangles, ff_sky_depths *depths);
