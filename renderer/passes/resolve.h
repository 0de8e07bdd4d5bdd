// Joins lit colour, unlit colour and the background.
#pragma once

#include "renderer/passes/job.h"

// Writes what has been drawn so far as premultiplied linear light.
void ff_resolve_radiance(ff_job *job, ff_image result);
