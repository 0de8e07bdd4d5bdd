// The device places corners in floats, which moves the plane of a kilometre of floor by a tenth of
// a millimetre. Where such a triangle is close to the camera, its depths are worked out again.
#pragma once

#include "renderer/views/framebuffer.h"
#include "renderer/views/sight.h"

// Whether a sight needs that; it then needs the framebuffer's items and elements too.
bool ff_sees_large_triangle(const ff_layout *layout, const ff_sight *sight);

void ff_refine_depths(const ff_layout *layout, const ff_sight *sight,
                      const ff_framebuffer *framebuffer);
