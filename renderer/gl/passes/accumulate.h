// Averages the colour's samples in linear light, for each quarter of the pixel. For the picture the
// quarters are then tone-mapped apart, or the brightest would take the whole pixel and leave edges
// jagged; but not with bloom, whose glow has to be added before the tone map.
#pragma once

#include "renderer/gl/passes/color.h"

// The means of all samples: `lit` and `unlit` in linear light, and both with each quarter
// tone-mapped. Those that are not wanted are absent.
typedef struct {
    uint32_t samples;
    ff_image lit, unlit, mapped;
    ff_image lit_quarter, unlit_quarter;
} ff_gl_means;

ff_gl_means ff_gl_start_means(const ff_gl_viewport *viewport, const ff_gl_color *color,
                              uint32_t samples, bool linear, bool mapped);
// Samples come in their order.
void ff_gl_accumulate(ff_gl *gl, const ff_gl_color *color, uint32_t sample,
                      const ff_gl_means *means);
