// Programs that run once for every pixel.
#pragma once

#include "renderer/gl/geometry/viewport.h"

// Binds a target and a full-screen program: set its uniforms, then call ff_gl_draw_screen.
bool ff_gl_start_screen(ff_gl *gl, const char *fragment, const ff_defines *defines,
                        ff_image target);

// Runs the current full-screen program where the bound depth image holds nothing.
void ff_gl_draw_behind(const ff_gl_viewport *viewport);
// And where it holds something.
void ff_gl_draw_over(const ff_gl_viewport *viewport);
