// Spreads what is brighter than the threshold into a glow.
#pragma once

#include "renderer/gl/passes/color.h"

ff_image ff_gl_draw_glow(const ff_gl_viewport *viewport, const ff_gl_color *color,
                         uint32_t blur_passes);
