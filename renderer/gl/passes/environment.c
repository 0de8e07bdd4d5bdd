#include "renderer/gl/passes/environment.h"

#include "renderer/gl/resources/bindings.h"
#include "renderer/gl/resources/textures.h"
#include "renderer/prepare/records.h"

void ff_gl_use_light_features(ff_gl *gl, const ff_stage_environment *environment, uint32_t features,
                              ff_defines *defines) {
    static const ff_sampling clamped = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP},
                                        .mips = FF_MIPS_NONE};
    static const ff_sampling around = {.wrap = {FF_WRAP_REPEAT, FF_WRAP_CLAMP}};
    ff_define_bits(defines, "LIGHT_FEATURES", features);
    if (features & FF_ENVIRONMENT) {
        ff_gl_bind_texture(gl, FF_UNIT_ATLAS, environment->atlas, &clamped, 0);
    }
    if (features & (FF_PANORAMA | FF_LOBE_RAYS)) {
        ff_gl_bind_texture(gl, FF_UNIT_PANORAMA, environment->panorama, &around, 0);
    }
}
