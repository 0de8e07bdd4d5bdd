#include "renderer/gl/passes/resolve.h"

#include "renderer/gl/passes/screen.h"
#include "renderer/gl/resources/textures.h"

enum { BACKGROUND_UNIT = 2, GLOW_UNIT, INK_UNIT };

static bool start(ff_gl *gl, const ff_gl_color *color, const ff_gl_extras *extras, ff_image result,
                  ff_defines *defines) {
    ff_gl_read_color(color, defines);
    if (extras->background) {
        ff_gl_bind_texture(gl, BACKGROUND_UNIT, extras->background, &FF_CLAMPED_SAMPLING, 0);
        ff_define_if(defines, true, "BACKGROUND_IMAGE");
    }
    ff_gl_bind_image(GLOW_UNIT, &extras->glow);
    ff_gl_bind_image(INK_UNIT, &extras->ink);
    ff_define_bits(defines, "DISPLAY_FEATURES",
                   color->tone_map | (extras->glow.texture ? FF_GLOW : 0) |
                       (extras->ink.texture ? FF_INK : 0));
    return ff_gl_start_screen(gl, "resolve", defines, result);
}

void ff_gl_resolve_radiance(ff_gl *gl, const ff_gl_color *color, const ff_gl_extras *extras,
                            ff_image result) {
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, true, "RADIANCE");
    if (start(gl, color, extras, result, &defines)) {
        ff_gl_draw_screen(gl);
    }
}

ff_image ff_gl_resolve_picture(const ff_gl_viewport *viewport, const ff_gl_color *color,
                               const ff_gl_extras *extras) {
    ff_image picture = ff_gl_borrow(viewport, GL_RGBA8);
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, extras->mapped.texture, "MAPPED");
    if (start(viewport->gl, color, extras, picture, &defines)) {
        if (extras->mapped.texture) {
            ff_gl_bind_image(0, &extras->mapped);
        }
        ff_gl_draw_screen(viewport->gl);
    }
    return picture;
}
