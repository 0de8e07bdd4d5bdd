#include "renderer/gl/passes/blur.h"

#include "renderer/gl/passes/screen.h"

void ff_gl_blur(ff_gl *gl, ff_image *image, uint32_t passes) {
    for (uint32_t pass = 0; pass < passes; pass++) {
        ff_image blurred = ff_gl_borrow_image(gl, *image);
        ff_gl_bind_image(0, image);
        if (ff_gl_start_screen(gl, "blur", NULL, blurred)) {
            glUniform2i(0, pass % 2 == 1, pass % 2 == 0);
            ff_gl_draw_screen(gl);
        }
        ff_gl_return_image(gl, image);
        *image = blurred;
    }
}
