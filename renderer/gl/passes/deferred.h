// Core PBR surfaces go into the G-buffer, and are then lit once a pixel.
#pragma once

#include "renderer/gl/passes/color.h"
#include "renderer/gl/passes/lighting.h"

enum { FF_GBUFFER_SETUPS = 127 }; // the most light setups that it can tell apart

void ff_gl_draw_deferred(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                         ff_gl_style style, const ff_gl_lighting *lighting,
                         const ff_gl_color *color);
