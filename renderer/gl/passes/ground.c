#include "renderer/gl/passes/ground.h"

#include "renderer/gl/passes/screen.h"

void ff_gl_draw_ground_relief(const ff_gl_viewport *viewport, ff_image relief) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, true, "RELIEF_IMAGE");
    if (ff_gl_start_screen(viewport->gl, "ground", &defines, relief)) {
        ff_gl_draw_screen(viewport->gl);
    }
}

void ff_gl_draw_ground(const ff_gl_viewport *viewport, ff_image contact,
                       const ff_gl_lighting *lighting, const ff_gl_color *color) {
    ff_defines defines;
    ff_gl_use_lighting(viewport, lighting, &defines);
    ff_gl_bind_target(viewport->gl, &(ff_target){.colors = {color->lit}, .depth = color->depth});
    ff_gl_bind_image(0, &contact);
    if (!ff_gl_use_program(viewport->gl, "screen", "ground", &defines)) {
        return;
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    ff_gl_draw_behind(viewport);
    glDisable(GL_BLEND);
}
