// Unlit colour over or in place of surfaces: a node's `visualize`, and a wireframe in one colour.
#pragma once

#include "renderer/gl/passes/color.h"

void ff_gl_draw_wireframe(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, float width,
                          const float wire_color[4], const ff_gl_color *color);
void ff_gl_draw_visualized(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                           const ff_gl_color *color);
