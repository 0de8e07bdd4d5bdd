// `ground_shadow`: an invisible floor that shows the soft shadow of an even sky, and the shadows
// of lights that cast them.
#pragma once

#include "renderer/gl/passes/color.h"
#include "renderer/gl/passes/lighting.h"

typedef struct {
    ff_image contact;
    ff_affine to_contact; // from the camera to places in it, and to the height above it
    float opacity;
} ff_gl_ground;

// Writes the ground's plane into a relief, so that the sky maps shadow it.
void ff_gl_draw_ground_relief(const ff_gl_viewport *viewport, const ff_gl_ground *ground,
                              ff_image relief);
// Darkens the colour where no solid surface is.
void ff_gl_draw_ground(const ff_gl_viewport *viewport, const ff_gl_ground *ground,
                       const ff_gl_lighting *lighting, const ff_gl_color *color);
