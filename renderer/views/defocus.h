// Depth of field for a rasterised picture: each pixel is spread over the disc that a thin lens
// makes of a point at its depth.
#pragma once

#include "renderer/views/framebuffer.h"
#include "renderer/views/sight.h"

// Blurs the colour and the HDR within the sight's viewport. The framebuffer has depth. False if
// there is no memory. It stops early once the back end's view is abandoned.
bool ff_defocus(const ff_sight *sight, const ff_effects *effects, const ff_framebuffer *framebuffer,
                const ff_backend *backend);
