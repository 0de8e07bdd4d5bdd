#include "renderer/gl/passes/environment.h"

#include "renderer/gl/resources/bindings.h"
#include "renderer/gl/resources/residents.h"

void ff_gl_use_environment(ff_gl *gl, const ff_stage_environment *environment,
                           ff_defines *defines) {
    static const ff_sampling clamped = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP},
                                        .mips = FF_MIPS_NONE};
    if (environment->atlas) {
        ff_gl_bind_texture(gl, FF_UNIT_ATLAS, environment->atlas, &clamped, 0);
        ff_define_if(defines, true, "ENVIRONMENT");
        ff_define_if(defines, environment->rgbp, "RGBP_ATLAS");
    }
}

void ff_gl_use_panorama(ff_gl *gl, const ff_stage_environment *environment) {
    static const ff_sampling around = {.wrap = {FF_WRAP_REPEAT, FF_WRAP_CLAMP}};
    ff_gl_bind_texture(gl, FF_UNIT_PANORAMA, environment->panorama, &around, 0);
}
