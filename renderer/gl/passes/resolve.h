// Joins lit colour, unlit colour, the glow, the ink and the background.
#pragma once

#include "renderer/gl/passes/color.h"

// What joins the colour. Each may be absent.
typedef struct {
    const ff_texture *background; // else the view's colour
    ff_image glow;
    ff_image mapped; // stands in for the colour in the picture; see ff_gl_means
    ff_image ink;

} ff_gl_extras;

// Writes premultiplied linear light, without the ink.
void ff_gl_resolve_radiance(ff_gl *gl, const ff_gl_color *color, const ff_gl_extras *extras,
                            ff_image result);
// Returns the finished picture.
ff_image ff_gl_resolve_picture(const ff_gl_viewport *viewport, const ff_gl_color *color,
                               const ff_gl_extras *extras);
