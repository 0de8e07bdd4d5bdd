// Shades solid surfaces as they are drawn.
#pragma once

#include "renderer/gl/passes/color.h"
#include "renderer/gl/passes/lighting.h"

// With `deferred`, it leaves out those that went through the G-buffer.
void ff_gl_draw_forward(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, ff_gl_style style,
                        bool deferred, const ff_gl_lighting *lighting, const ff_gl_color *color);
