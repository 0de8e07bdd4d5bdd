#include "renderer/gl/passes/data.h"

enum { ITEM_OUTPUT = 2, ELEMENT_OUTPUT };

void ff_gl_attach_ids(const ff_gl_ids *ids, ff_target *target, ff_defines *defines) {
    target->colors[ITEM_OUTPUT] = ids->item;
    target->colors[ELEMENT_OUTPUT] = ids->element;
    ff_define_if(defines, ids->item.texture, "ITEM_IMAGE");
    ff_define_if(defines, ids->element.texture, "ELEMENT_IMAGE");
}

ff_image ff_gl_draw_data(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                         const ff_gl_ids *ids, ff_image normal, ff_image albedo) {
    ff_target target = {.colors = {normal, albedo}, .depth = ff_gl_borrow_depth(viewport)};
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, normal.texture, "NORMAL_IMAGE");
    ff_define_if(&defines, albedo.texture, "ALBEDO_IMAGE");
    ff_gl_attach_ids(ids, &target, &defines);
    for (size_t at = 0; at < FF_MAX_ATTACHMENTS; at++) {
        ff_gl_clear_image(viewport->gl, &target.colors[at]);
    }
    ff_gl_bind_target(viewport->gl, &target);
    bool detailed = normal.texture || albedo.texture;
    ff_gl_draw(viewport, visible,
               &(ff_gl_draw_desc){.fragment = "data",
                                  .defines = &defines,
                                  .detail = detailed ? FF_DETAIL_DATA : FF_DETAIL_COVERAGE,
                                  .buckets = FF_BUCKETS_ALL});
    return target.depth;
}
