// All that falls on a surface, for the passes that shade one. The lamps and their shadows are bound
// already.
#pragma once

#include "renderer/gl/passes/occlusion.h"

typedef struct {
    const ff_stage_environment *environment;
    uint32_t features; // of the view
    ff_gl_occlusion occlusion;
} ff_gl_lighting;

// Starts `defines` for the view and the lighting, and binds the lighting.
void ff_gl_use_lighting(const ff_gl_viewport *viewport, const ff_gl_lighting *lighting,
                        ff_defines *defines);
