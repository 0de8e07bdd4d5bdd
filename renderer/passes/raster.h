// The passes that take the picture from renderer/simd/raster.h, not from the device.
#pragma once

#include "renderer/simd/raster.h"

struct ff_job;

// The current sample, drawn on the first call. After a failure the job's `gl` has failed.
const ff_raster *ff_job_raster(struct ff_job *job);
