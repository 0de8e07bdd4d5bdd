#include "renderer/gl/passes/lighting.h"

#include "renderer/gl/passes/environment.h"
#include "renderer/gl/resources/bindings.h"

static void use_lights(const ff_gl_lighting *lighting, ff_defines *defines) {
    const ff_light_summary *summary = &lighting->summary;
    if (summary->suns) {
        ff_define(defines, "SUNS %u", summary->suns);
    }
    ff_define_if(defines, summary->lamps, "LAMPS");
    ff_define_if(defines, summary->bounded, "LAMP_CELLS");
    ff_define_if(defines, summary->shapes, "LAMP_SHAPES");
    ff_define_if(defines, summary->setups, "LIGHT_SETUPS");
    ff_define_if(defines, summary->on_objects, "OBJECT_LIGHTS");
    if (summary->lamps) {
        glBindTextureUnit(FF_UNIT_LAMPS, lighting->lights->lamp_table.texture);
        glBindTextureUnit(FF_UNIT_CELLS, lighting->lights->cell_table.texture);
    }
    if (summary->shadows) {
        ff_define_if(defines, true, "SHADOWS");
        ff_gl_bind_image(FF_UNIT_SHADOW_ATLAS, &lighting->shadows->atlas);
        glBindTextureUnit(FF_UNIT_SHADOWS, lighting->shadows->table.texture);
    }
}

static void use_occlusion(const ff_gl_occlusion *occlusion, ff_defines *defines) {
    ff_gl_bind_image(FF_UNIT_RELIEF, &occlusion->relief);
    ff_gl_bind_image(FF_UNIT_OCCLUSION, &occlusion->open);
    ff_gl_bind_image(FF_UNIT_HIDDEN, &occlusion->hidden);
    ff_define_if(defines, true, "OCCLUSION_IMAGE");
    ff_define_if(defines, occlusion->off_centre, "OFF_CENTRE");
    ff_define_if(defines, occlusion->hidden.texture, "SKY_OCCLUSION");
}

void ff_gl_use_lighting(const ff_gl_viewport *viewport, const ff_gl_lighting *lighting,
                        ff_defines *defines) {
    ff_gl_define_view(viewport, defines);
    ff_gl_use_environment(viewport->gl, lighting->environment, defines);
    if (lighting->lobe_rays) {
        ff_gl_use_panorama(viewport->gl, lighting->environment);
        ff_define(defines, "LOBE_RAYS %u", lighting->lobe_rays);
    }
    use_lights(lighting, defines);
    if (lighting->occlusion.relief.texture) {
        use_occlusion(&lighting->occlusion, defines);
    }
}
