#include "renderer/gl/passes/color.h"

static void fill_picture(ff_gl *gl, ff_image picture, const float linear[4]) {
    float stored[4];
    for (int channel = 0; channel < 4; channel++) {
        float encoded = channel == 3    ? linear[3]
                        : linear[3] > 0 ? ff_linear_to_srgb(linear[channel])
                                        : 0;
        stored[channel] = rintf(FF_CLAMP(encoded, 0, 1) * UINT8_MAX) / UINT8_MAX;
    }
    ff_gl_bind_target(gl, &(ff_target){.colors = {picture}});
    glClearBufferfv(GL_COLOR, 0, stored);
}

void ff_gl_clear_color(const ff_gl_viewport *viewport, ff_gl_color *color,
                       const float background[4]) {
    ff_gl *gl = viewport->gl;
    if (color->fused) {
        fill_picture(gl, color->lit, background);
    } else {
        ff_gl_clear_image(gl, &color->lit);
    }
    ff_gl_clear_image(gl, &color->unlit);
    ff_gl_clear_image(gl, &color->ids.item);
    ff_gl_clear_image(gl, &color->ids.element);
    ff_gl_return_image(gl, &color->depth);
    color->depth = ff_gl_borrow_depth(viewport);
}

ff_target ff_gl_color_target(const ff_gl_color *color, ff_defines *defines) {
    if (color->fused) {
        ff_define_if(defines, true, "FUSED");
        ff_define_bits(defines, "DISPLAY_FEATURES", color->tone_map);
    }
    ff_define_if(defines, color->unlit.texture, "UNLIT_IMAGE");
    return (ff_target){.colors = {color->lit, color->unlit}, .depth = color->depth};
}

void ff_gl_read_color(const ff_gl_color *color, ff_defines *defines) {
    ff_gl_bind_image(0, &color->lit);
    ff_gl_bind_image(1, &color->unlit);
    ff_define_if(defines, color->unlit.texture, "UNLIT_IMAGE");
}
