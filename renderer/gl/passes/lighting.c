#include "renderer/gl/passes/lighting.h"

#include "renderer/gl/passes/environment.h"
#include "renderer/gl/resources/bindings.h"

static const uint32_t LIGHT_FEATURES = FF_ENVIRONMENT | FF_RGBP_ATLAS | FF_LOBE_RAYS | FF_LAMPS |
                                       FF_LAMP_SHAPES | FF_LIGHT_SETUPS | FF_OBJECT_LIGHTS |
                                       FF_SHADOWS | FF_WIDE_LIGHTS | FF_SEE_THROUGH;

void ff_gl_use_lighting(const ff_gl_viewport *viewport, const ff_gl_lighting *lighting,
                        ff_defines *defines) {
    const ff_gl_occlusion *occlusion = &lighting->occlusion;
    uint32_t features = LIGHT_FEATURES;
    if (occlusion->relief.texture) {
        features |= FF_OCCLUSION | FF_OFF_CENTRE;
        ff_gl_bind_image(FF_UNIT_RELIEF, &occlusion->relief);
        ff_gl_bind_image(FF_UNIT_OCCLUSION, &occlusion->open);
        ff_gl_bind_image(FF_UNIT_HIDDEN, &occlusion->hidden);
    }
    ff_gl_define_view(viewport, defines);
    ff_gl_use_light_features(viewport->gl, lighting->environment, lighting->features & features,
                             defines);
}
