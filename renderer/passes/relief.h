// The shape of what the camera sees, for effects that work on the picture.
#pragma once

#include "renderer/passes/job.h"

// Fills an RGBA32F image with the smooth normal, in the camera's space, and the depth in metres;
// zeros where there is nothing.
void ff_draw_relief(ff_job *job, uint32_t buckets, const ff_image *relief);
