// Draws blended and transmissive surfaces over the rest, from back to front at every pixel.
//
// The layers are found by depth peeling (Mammen, "Transparency and Antialiasing Algorithms
// Implemented with the Virtual Pixel Maps Technique"), so they are right even where surfaces cross.
#pragma once

#include "renderer/gl/passes/lighting.h"
#include "renderer/gl/passes/splats.h"

// `background` is what glass shows where nothing is drawn; NULL: the view's colour. `splats`,
// unless that is NULL, are laid between the layers.
void ff_gl_draw_translucent(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                            ff_gl_style style, const ff_gl_lighting *lighting,
                            const ff_gl_splats *splats, const ff_texture *background,
                            const ff_gl_color *color);
