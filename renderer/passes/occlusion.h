// Finds how much of the far light reaches each pixel's surface: from its neighbours in the picture
// (`ambient_occlusion`), and from the sky maps (`quality: "best"`).
#pragma once

#include "renderer/gl/programs.h"

struct ff_job;

// Binds what the job has found for solid surfaces, if anything, and adds the definitions of
// shaders/lib/occlusion.glsl.
void ff_occlusion_use(struct ff_job *job, ff_defines *defines);
// The same for translucent surfaces, which all take that of the nearest.
void ff_veil_occlusion_use(struct ff_job *job, ff_defines *defines);
