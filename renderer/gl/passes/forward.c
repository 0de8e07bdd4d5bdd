#include "renderer/gl/passes/forward.h"

static bool is_beyond_core(const ff_batch *batch) {
    return batch->features & FF_BEYOND_CORE;
}

void ff_gl_draw_forward(const ff_gl_viewport *viewport, ff_gl_draw_list *visible, ff_gl_style style,
                        bool deferred, const ff_gl_lighting *lighting, const ff_gl_color *color) {
    ff_defines defines;
    ff_gl_use_lighting(viewport, lighting, &defines);
    ff_target target = ff_gl_color_target(color, &defines);
    ff_gl_attach_ids(&color->ids, &target, &defines);
    ff_gl_bind_target(viewport->gl, &target);
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "forward",
                                  .defines = &defines,
                                  .detail = FF_DETAIL_SHADING,
                                  .buckets = FF_BUCKETS_OPAQUE,
                                  .admit = deferred ? is_beyond_core : NULL,
                                  .style = style});
}
