// Runs the passes in their order, for one shot or for a batch of small ones.
#pragma once

#include "renderer/gl/inputs.h"

// Sets an image for each layer that is wanted, borrowed from the pool.
void ff_gl_run_passes(ff_gl *gl, const ff_gl_shots *shots, ff_gl_inputs *inputs,
                      ff_image results[FF_LAYER_COUNT]);
