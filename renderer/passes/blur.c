#include "renderer/passes/blur.h"

void ff_blur(ff_job *job, ff_image *image, uint32_t passes) {
    for (uint32_t pass = 0; pass < passes; pass++) {
        ff_image blurred = ff_gl_borrow_image(job->gl, *image);
        ff_gl_bind_image(0, image);
        if (ff_job_start_screen(job, "blur", NULL, blurred)) {
            glUniform2i(0, pass % 2 == 1, pass % 2 == 0);
            ff_gl_draw_screen(job->gl);
        }
        ff_gl_return_image(job->gl, image);
        *image = blurred;
    }
}
