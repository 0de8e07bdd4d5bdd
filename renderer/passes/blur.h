// A nine-tap Gaussian blur.
#pragma once

#include "renderer/passes/job.h"

// Blurs an image that was borrowed `passes` times along one axis, downwards first and then by
// turns. `image` may be another afterwards.
void ff_blur(ff_job *job, ff_image *image, uint32_t passes);
