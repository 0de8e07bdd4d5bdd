// `ground_shadow`: an invisible floor that shows the soft shadow of an even sky, and the shadows
// of lights that cast them.
#pragma once

#include "renderer/gl/passes/color.h"
#include "renderer/gl/passes/lighting.h"

// Writes the ground's plane into a relief, so that the sky maps shadow it.
void ff_gl_draw_ground_relief(const ff_gl_viewport *viewport, ff_image relief);
// Darkens the colour where no solid surface is.
void ff_gl_draw_ground(const ff_gl_viewport *viewport, ff_image contact,
                       const ff_gl_lighting *lighting, const ff_gl_color *color);
