#include "renderer/gl/passes/relief.h"

ff_image ff_gl_borrow_relief(const ff_gl_viewport *viewport) {
    ff_image relief = ff_gl_borrow(viewport, GL_RGBA32F);
    ff_gl_clear_image(viewport->gl, &relief);
    return relief;
}

void ff_gl_draw_relief(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, uint32_t buckets,
                       const ff_gl_splats *splats, ff_image relief) {
    ff_target target = {.colors = {relief}, .depth = ff_gl_borrow_depth(viewport)};
    ff_gl_bind_target(viewport->gl, &target);
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, true, "RELIEF_IMAGE");
    ff_define_if(&defines, buckets == FF_BUCKETS_TRANSLUCENT, "FAINT_TOO");
    ff_gl_draw(
        viewport, visible,
        &(ff_gl_draw_desc){
            .fragment = "data", .defines = &defines, .detail = FF_DETAIL_DATA, .buckets = buckets});
    ff_gl_write_splat_data(viewport, splats, true);
    ff_gl_return_image(viewport->gl, &target.depth);
}
