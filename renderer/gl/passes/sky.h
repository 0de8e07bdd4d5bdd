// Shows the environment where no solid surface is.
#pragma once

#include "renderer/gl/passes/color.h"

void ff_gl_draw_sky(const ff_gl_viewport *viewport, const ff_stage_environment *environment,
                    uint32_t features, const ff_gl_color *color);
