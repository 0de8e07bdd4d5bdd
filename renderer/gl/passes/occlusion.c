#include "renderer/gl/passes/occlusion.h"

#include "renderer/gl/passes/environment.h"
#include "renderer/gl/passes/screen.h"
#include "renderer/gl/resources/bindings.h"

// Gives `noisy` back. The relief must be bound.
static void denoise(ff_gl *gl, const ff_defines *defines, ff_image *noisy, ff_image result) {
    ff_gl_bind_image(1, noisy);
    if (ff_gl_start_screen(gl, "denoise", defines, result)) {
        ff_gl_draw_screen(gl);
    }
    ff_gl_return_image(gl, noisy);
}

void ff_gl_occlude_sky(const ff_gl_viewport *viewport, const ff_gl_sky_maps *maps,
                       const ff_stage_environment *environment, uint32_t features,
                       ff_gl_occlusion *occlusion) {
    ff_gl *gl = viewport->gl;
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_gl_use_light_features(gl, environment, features & (FF_ENVIRONMENT | FF_RGBP_ATLAS),
                             &defines);
    ff_gl_bind_image(0, &occlusion->relief);
    ff_gl_bind_image(1, &maps->atlas);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_SKY, maps->block);
    ff_target noisy = {
        .colors = {ff_gl_borrow(viewport, GL_RGBA16F), ff_gl_borrow(viewport, GL_RGBA16F)}};
    ff_gl_bind_target(gl, &noisy);
    if (ff_gl_use_program(gl, "screen", "sky_occlusion", &defines)) {
        glUniform2i(0, (GLint)maps->suns, (GLint)maps->count);
        ff_gl_draw_screen(gl);
    }
    occlusion->open = ff_gl_borrow(viewport, GL_RGBA16F);
    denoise(gl, &defines, &noisy.colors[0], occlusion->open);
    occlusion->hidden = ff_gl_borrow(viewport, GL_RGBA16F);
    denoise(gl, &defines, &noisy.colors[1], occlusion->hidden);
}

void ff_gl_occlude_creases(const ff_gl_viewport *viewport, ff_gl_occlusion *occlusion) {
    ff_gl *gl = viewport->gl;
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_gl_bind_image(0, &occlusion->relief);
    ff_image noisy = ff_gl_borrow(viewport, GL_RGBA8);
    if (ff_gl_start_screen(gl, "creases", &defines, noisy)) {
        ff_gl_draw_screen(gl);
    }
    if (occlusion->open.texture) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_DST_COLOR, GL_ZERO);
    } else {
        occlusion->open = ff_gl_borrow(viewport, GL_RGBA16F);
    }
    denoise(gl, &defines, &noisy, occlusion->open);
    glDisable(GL_BLEND);
}
