#include "renderer/gl/passes/ground.h"

#include "renderer/gl/passes/screen.h"

static bool start(ff_gl *gl, const ff_gl_ground *ground, const ff_target *target,
                  const ff_defines *defines) {
    ff_gl_bind_target(gl, target);
    ff_gl_bind_image(0, &ground->contact);
    if (!ff_gl_use_program(gl, "screen", "ground", defines)) {
        return false;
    }
    float rows[4][4] = {[3] = {ground->opacity}};
    ff_affine_store(&ground->to_contact, rows);
    glUniform4fv(0, FF_COUNT(rows), rows[0]);
    return true;
}

void ff_gl_draw_ground_relief(const ff_gl_viewport *viewport, const ff_gl_ground *ground,
                              ff_image relief) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, true, "RELIEF_IMAGE");
    if (start(viewport->gl, ground, &(ff_target){.colors = {relief}}, &defines)) {
        ff_gl_draw_screen(viewport->gl);
    }
}

void ff_gl_draw_ground(const ff_gl_viewport *viewport, const ff_gl_ground *ground,
                       const ff_gl_lighting *lighting, const ff_gl_color *color) {
    ff_defines defines;
    ff_gl_use_lighting(viewport, lighting, &defines);
    ff_target target = {.colors = {color->lit}, .depth = color->depth};
    if (!start(viewport->gl, ground, &target, &defines)) {
        return;
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    ff_gl_draw_behind(viewport);
    glDisable(GL_BLEND);
}
