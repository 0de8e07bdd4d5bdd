// Finds how much of the far light reaches each pixel's surface: from its neighbours in the picture
// (`ambient_occlusion`), and from the sky maps (`quality: "best"`).
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/passes/sky_maps.h"

// At the pixels' centres. Start it with a relief alone.
typedef struct {
    ff_image relief; // absent: nothing is occluded
    ff_image open;
    ff_image hidden; // from the sky maps only
    bool off_centre; // the surfaces that use it are sampled elsewhere in the pixel
} ff_gl_occlusion;

void ff_gl_occlude_sky(const ff_gl_viewport *viewport, const ff_gl_sky_maps *maps,
                       const ff_stage_environment *environment, ff_gl_occlusion *occlusion);
// Multiplies what the sky leaves, if that was found before.
void ff_gl_occlude_creases(const ff_gl_viewport *viewport, const ff_shot *shot,
                           ff_gl_occlusion *occlusion);
