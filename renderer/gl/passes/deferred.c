#include "renderer/gl/passes/deferred.h"

#include "renderer/gl/passes/screen.h"

static bool is_core(const ff_batch *batch) {
    return !(batch->features & FF_BEYOND_CORE);
}

static ff_image draw_gbuffer(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                             ff_gl_style style, const ff_gl_color *color) {
    ff_image gbuffer = ff_gl_borrow(viewport, GL_RGBA32UI);
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_target target = {.colors = {gbuffer}, .depth = color->depth};
    ff_gl_attach_ids(&color->ids, &target, &defines);
    ff_gl_clear_image(viewport->gl, &gbuffer);
    ff_gl_bind_target(viewport->gl, &target);
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "gbuffer",
                                  .defines = &defines,
                                  .detail = FF_DETAIL_SHADING,
                                  .buckets = FF_BUCKETS_OPAQUE,
                                  .admit = is_core,
                                  .style = style});
    return gbuffer;
}

void ff_gl_draw_deferred(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                         ff_gl_style style, const ff_gl_lighting *lighting,
                         const ff_gl_color *color) {
    ff_gl *gl = viewport->gl;
    ff_image gbuffer = draw_gbuffer(viewport, visible, style, color);
    ff_defines defines;
    ff_gl_use_lighting(viewport, lighting, &defines);
    ff_target target = ff_gl_color_target(color, &defines);
    ff_gl_bind_target(gl, &target);
    ff_gl_bind_image(0, &gbuffer);
    ff_gl_bind_image(1, &color->depth);
    glTextureBarrier(); // the depths are read while they are attached
    if (ff_gl_use_program(gl, "screen", "lighting", &defines)) {
        ff_gl_draw_over(viewport);
    }
    ff_gl_return_image(gl, &gbuffer);
}
