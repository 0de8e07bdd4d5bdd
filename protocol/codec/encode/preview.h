// False colours for the outputs that are data.
#pragma once

#include "protocol/view.h"

// Writes three bytes a pixel to `rgb`. Where nothing was hit it is black, or white for `flow`.
// `output` has 32-bit samples.
void ff_preview_paint(ff_output output, const void *samples, size_t pixel_count, uint8_t *rgb);

typedef struct {
    float nearest, farthest;
} ff_depth_range;

// The metres that the ends of a preview's colours stand for. `farthest` is 0 if nothing was hit, or
// if the output is not in metres.
ff_depth_range ff_preview_range(ff_output output, const void *samples, size_t pixel_count);
