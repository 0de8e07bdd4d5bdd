// All that falls on a surface, for the passes that shade one.
#pragma once

#include "renderer/gl/passes/lights.h"
#include "renderer/gl/passes/occlusion.h"
#include "renderer/gl/passes/shadows.h"

typedef struct {
    const ff_stage_environment *environment;
    uint32_t lobe_rays; // into the panorama, for each sample and lobe; 0: the atlas serves
    ff_light_summary summary;
    const ff_gl_lights *lights;
    const ff_gl_shadows *shadows;
    ff_gl_occlusion occlusion;
} ff_gl_lighting;

// Starts `defines` for the view and the lighting, and binds the lighting.
void ff_gl_use_lighting(const ff_gl_viewport *viewport, const ff_gl_lighting *lighting,
                        ff_defines *defines);
