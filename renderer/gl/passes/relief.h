// The shape of what the camera sees, for effects that work on the picture: the smooth normal, in
// the camera's space, and the depth in metres; zeros where there is nothing.
#pragma once

#include "renderer/gl/passes/splats.h"

// A relief that holds nothing.
ff_image ff_gl_borrow_relief(const ff_gl_viewport *viewport);
// Draws the nearest surfaces of these buckets over what it holds, with `splats` unless it is NULL.
void ff_gl_draw_relief(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, uint32_t buckets,
                       const ff_gl_splats *splats, ff_image relief);
