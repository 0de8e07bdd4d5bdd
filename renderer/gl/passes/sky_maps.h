// For `quality: "best"`: a depth map towards each patch of the environment. They do not depend on
// the camera, so the views of one scene share them.
#pragma once

#include "renderer/gl/geometry/view_block.h"
#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/scenery.h"
#include "renderer/prepare/shadow_fit.h"
#include "renderer/prepare/sky_patches.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    GLuint block;         // the Sky uniforms of shaders/gl/sky_occlusion.frag.glsl
    uint64_t revision;    // of the stage that the maps show; 0: none
    uint32_t count, suns; // the suns come first
    ff_scenery scenery;
    ff_sky_patch patches[FF_MOST_SKY_PATCHES];
    ff_frustum frusta[FF_MOST_SKY_PATCHES];
} ff_gl_sky_maps;

// Also tells the view of the scenery.
void ff_gl_sky_maps_update(ff_gl_sky_maps *maps, ff_gl_casters *casters,
                           const ff_projection *projection, ff_view_block *view);
void ff_gl_sky_maps_free(ff_gl_sky_maps *maps, ff_gl *gl);
