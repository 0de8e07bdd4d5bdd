// For `quality: "best"`: a depth map towards each patch of the environment. They do not depend on
// the camera, so the views of one scene share them.
#pragma once

#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/sky.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    GLuint block; // the Sky uniforms of shaders/gl/sky_occlusion.frag.glsl
    uint64_t changes_seen;
    uint32_t count, suns; // as in ff_sky
    ff_frustum frusta[FF_MOST_SKY_PATCHES];
} ff_gl_sky_maps;

void ff_gl_sky_maps_update(ff_gl_sky_maps *maps, ff_gl_casters *casters, const ff_sky *sky);
void ff_gl_sky_maps_free(ff_gl_sky_maps *maps, ff_gl *gl);
