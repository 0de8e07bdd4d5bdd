// Decides how a shot is drawn.
#pragma once

#include "renderer/passes/job.h"

// The use whose image is read back as a layer.
ff_use ff_use_of_layer(ff_layer layer);

// The context's plan is the shot's stage's.
ff_job_shape ff_shape_of(const ff_context *context, const ff_shot *shot);
