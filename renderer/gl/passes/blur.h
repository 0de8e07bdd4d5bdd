// A nine-tap Gaussian blur.
#pragma once

#include "renderer/gl/resources/context.h"

// Blurs an image that was borrowed `passes` times along one axis, downwards first and then by
// turns. `image` may be another afterwards.
void ff_gl_blur(ff_gl *gl, ff_image *image, uint32_t passes);
