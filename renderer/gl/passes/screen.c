#include "renderer/gl/passes/screen.h"

bool ff_gl_start_screen(ff_gl *gl, const char *fragment, const ff_defines *defines,
                        ff_image target) {
    ff_gl_bind_target(gl, &(ff_target){.colors = {target}});
    return ff_gl_use_program(gl, "screen", fragment, defines);
}

static void draw_against_nothing(const ff_gl_viewport *viewport, GLenum comparison) {
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(comparison);
    glDepthMask(GL_FALSE);
    glDepthRange(viewport->nothing, viewport->nothing);
    ff_gl_draw_screen(viewport->gl);
    glDepthRange(0, 1);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
}

void ff_gl_draw_behind(const ff_gl_viewport *viewport) {
    draw_against_nothing(viewport, GL_EQUAL);
}

void ff_gl_draw_over(const ff_gl_viewport *viewport) {
    draw_against_nothing(viewport, GL_NOTEQUAL);
}
