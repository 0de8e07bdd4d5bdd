#include "renderer/gl/passes/sky.h"

#include "renderer/gl/passes/environment.h"
#include "renderer/gl/passes/screen.h"

void ff_gl_draw_sky(const ff_gl_viewport *viewport, const ff_stage_environment *environment,
                    uint32_t features, const ff_gl_color *color) {
    ff_gl *gl = viewport->gl;
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_gl_use_light_features(gl, environment,
                             features & (FF_ENVIRONMENT | FF_RGBP_ATLAS | FF_PANORAMA), &defines);
    ff_target target = ff_gl_color_target(color, &defines);
    ff_gl_bind_target(gl, &target);
    if (ff_gl_use_program(gl, "screen", "sky", &defines)) {
        ff_gl_draw_behind(viewport);
    }
}
