// For `quality: "best"`: a depth map towards each patch of the environment. The maps do not depend
// on the camera, so the views of one scene share them.
#pragma once

#include "renderer/prepare/prepared.h"
#include "renderer/prepare/sky_patches.h"

enum { FF_SKY_MAP_SIDE = 512 };

typedef struct {
    uint32_t count, suns; // the suns come first
    ff_frustum frusta[FF_MOST_SKY_PATCHES];
    ff_patch_record records[FF_MOST_SKY_PATCHES];
} ff_sky;

// Also describes the scenery in `view`. A scene that would put more than `most_triangles` into the
// maps gets fewer of them. False if there is no memory.
bool ff_sky_prepare(ff_sky *sky, const ff_prepared *prepared, const ff_frustum *camera,
                    uint64_t most_triangles, ff_view_record *view);

// The share of the light that a surface has to stop to be in a patch's map. A surface is thus in
// as large a share of the maps as it stops.
float ff_sky_least_opacity(uint32_t patch);
