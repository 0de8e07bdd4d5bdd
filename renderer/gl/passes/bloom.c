#include "renderer/gl/passes/bloom.h"

#include "renderer/gl/passes/blur.h"
#include "renderer/gl/passes/screen.h"

ff_image ff_gl_draw_glow(const ff_gl_viewport *viewport, const ff_gl_color *color,
                         uint32_t blur_passes) {
    ff_defines defines;
    defines.length = 0;
    ff_gl_read_color(color, &defines);
    ff_image glow = ff_gl_borrow(viewport, GL_RGBA16F);
    if (ff_gl_start_screen(viewport->gl, "bloom", &defines, glow)) {
        ff_gl_draw_screen(viewport->gl);
    }
    ff_gl_blur(viewport->gl, &glow, blur_passes);
    return glow;
}
