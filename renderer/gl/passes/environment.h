// A stage's environment as the shaders read it.
#pragma once

#include "renderer/gl/resources/programs.h"
#include "renderer/scene/stage.h"

// Defines the features of the light, and binds the environment's images that they call for.
void ff_gl_use_light_features(ff_gl *gl, const ff_stage_environment *environment, uint32_t features,
                              ff_defines *defines);
