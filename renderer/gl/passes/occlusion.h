// Finds how much of the far light reaches each pixel's surface: from its neighbours in the picture
// (`ambient_occlusion`), and from the sky maps (`quality: "best"`).
#pragma once

#include "renderer/gl/passes/sky_maps.h"

// At the pixels' centres. Start it with a relief alone.
typedef struct {
    ff_image relief; // absent: nothing is occluded
    ff_image open;
    ff_image hidden; // from the sky maps only
} ff_gl_occlusion;

void ff_gl_occlude_sky(const ff_gl_viewport *viewport, const ff_gl_sky_maps *maps,
                       const ff_stage_environment *environment, uint32_t features,
                       ff_gl_occlusion *occlusion);
// Multiplies what the sky leaves, if that was found before.
void ff_gl_occlude_creases(const ff_gl_viewport *viewport, ff_gl_occlusion *occlusion);
