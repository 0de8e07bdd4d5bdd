#include "renderer/gl/passes/antialias.h"

#include "renderer/gl/passes/screen.h"

ff_image ff_gl_smooth_edges(const ff_gl_viewport *viewport, ff_image picture) {
    ff_image smooth = ff_gl_borrow(viewport, picture.format);
    ff_gl_bind_image(0, &picture);
    if (ff_gl_start_screen(viewport->gl, "antialias", NULL, smooth)) {
        ff_gl_draw_screen(viewport->gl);
    }
    return smooth;
}
