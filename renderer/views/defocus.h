// Depth of field for a rasterised picture: each pixel is spread over the disc that a thin lens
// makes of a point at its depth.
#pragma once

#include "renderer/views/exposure.h"

// Blurs the colour and the HDR within the sight's viewport. The framebuffer has depth. False if
// there is no memory. It stops early once the back end's view is abandoned.
bool ff_defocus(const ff_workspace *workspace, const ff_sight *sight, const ff_effects *effects,
                const ff_framebuffer *framebuffer);
