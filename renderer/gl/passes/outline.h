// Ink on steps in depth and on creases.
#pragma once

#include "renderer/gl/passes/splats.h"

// Adds the sample with this index to a mean of `samples`, in an image of one channel.
void ff_gl_draw_ink(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                    const ff_gl_splats *splats, uint32_t sample, uint32_t samples, ff_image ink);
