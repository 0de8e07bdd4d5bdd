// False colours for the outputs that are data.
#pragma once

#include "protocol/view.h"

// Writes three bytes a pixel to `rgb`. Where nothing was hit it is black, or white for `flow`.
// `output` has 32-bit samples.
void ff_preview_paint(ff_output output, const void *samples, size_t pixel_count, uint8_t *rgb);
