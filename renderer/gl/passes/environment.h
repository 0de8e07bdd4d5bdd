// A stage's environment as the shaders read it.
#pragma once

#include "renderer/gl/resources/programs.h"
#include "renderer/scene/stage.h"

// Binds the atlas, if there is one, and adds its definitions.
void ff_gl_use_environment(ff_gl *gl, const ff_stage_environment *environment, ff_defines *defines);
// Binds the source image, which it must have.
void ff_gl_use_panorama(ff_gl *gl, const ff_stage_environment *environment);
