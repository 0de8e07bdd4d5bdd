// Depth buffers for the job's visible geometry.
#pragma once

#include "renderer/passes/job.h"

// Clears it, or fills it with the sieve's depths, which all that is visible lies in front of.
void ff_start_depth(ff_job *job, const ff_image *depth);
// The same for a sample of the colour. If the CPU finds its surfaces, their depths are sent.
void ff_start_sample_depth(ff_job *job, const ff_image *depth);

// Runs the current full-screen program where the bound depth buffer holds nothing.
void ff_draw_behind(ff_job *job);
// And where it holds something.
void ff_draw_over(ff_job *job);
