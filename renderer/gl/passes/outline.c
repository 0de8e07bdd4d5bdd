#include "renderer/gl/passes/outline.h"

#include "renderer/gl/passes/relief.h"
#include "renderer/gl/passes/screen.h"

void ff_gl_draw_ink(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                    const ff_gl_splats *splats, uint32_t sample, uint32_t samples, ff_image ink) {
    ff_gl *gl = viewport->gl;
    ff_image relief = ff_gl_borrow_relief(viewport);
    ff_gl_draw_relief(viewport, visible, FF_BUCKETS_ALL, splats, relief);
    ff_gl_bind_image(0, &relief);
    if (ff_gl_start_screen(gl, "outline", NULL, ink)) {
        ff_gl_add_screen_to_mean(gl, sample, samples);
    }
    ff_gl_return_image(gl, &relief);
}
