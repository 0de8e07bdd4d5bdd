// The start of a depth buffer for the job's visible geometry.
#pragma once

#include "renderer/passes/job.h"

// Clears it, or fills it with the sieve's depths, which all that is visible lies in front of.
void ff_start_depth(ff_job *job, const ff_image *depth);
