// The `fast` anti-aliasing: one pass over the finished picture.
#pragma once

#include "renderer/gl/geometry/viewport.h"

// Returns another image.
ff_image ff_gl_smooth_edges(const ff_gl_viewport *viewport, ff_image picture);
