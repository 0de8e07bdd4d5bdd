// For `quality: "best"`: a depth map towards each patch of the environment. They do not depend on
// the camera, so the views of one scene share them.
#pragma once

#include "renderer/prepare/scenery.h"
#include "renderer/prepare/shadow_fit.h"
#include "renderer/prepare/sky_patches.h"
#include "renderer/passes/caster_maps.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    GLuint block; // the Sky uniforms of shaders/sky_occlusion.frag.glsl
    ff_caster_key key;
    uint32_t count, suns; // the suns come first
    ff_scenery scenery;
    ff_sky_patch patches[FF_MOST_SKY_PATCHES];
    ff_frustum frusta[FF_MOST_SKY_PATCHES];
} ff_sky_maps;

void ff_sky_maps_free(ff_sky_maps *maps, ff_gl *gl);
