#include "renderer/gl/passes/caster_maps.h"

#include "renderer/gl/geometry/cull.h"
#include "renderer/gl/geometry/view_block.h"

void ff_gl_casters_update(ff_gl_casters *casters, ff_gl *gl, const ff_stage *stage,
                          const ff_gl_materials *materials) {
    if (casters->revision != stage->revision) {
        casters->revision = stage->revision;
        casters->bounds = ff_find_casters(stage);
    }
    casters->gl = gl;
    casters->stage = stage;
    casters->materials = materials;
    casters->triangles = 0;
}

static void draw_casters(const ff_gl_viewport *viewport, ff_gl_draw_list *list) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_gl_draw_desc desc = {.fragment = "data",
                            .defines = &defines,
                            .detail = FF_DETAIL_COVERAGE,
                            .buckets = FF_BUCKETS_OPAQUE,
                            .both_sides = true};
    ff_gl_draw(viewport, list, &desc);
    desc.fragment = "translucent_caster";
    desc.detail = FF_DETAIL_SHADING;
    desc.buckets = FF_BUCKETS_TRANSLUCENT;
    ff_gl_draw(viewport, list, &desc);
}

void ff_gl_draw_caster_map(ff_gl_casters *casters, const ff_frustum *frustum, float least_opacity,
                           const ff_image *atlas, uint32_t x, uint32_t y) {
    ff_gl *gl = casters->gl;
    ff_projection projection = ff_projection_of(frustum, &casters->stage->bounds);
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, &projection);
    ff_gl_cull_query query = {.stage = casters->stage, .projection = &projection, .casters = true};
    ff_gl_draw_list_start(&casters->list, casters->materials);
    ff_gl_require(gl, ff_gl_cull(&query, &casters->list));
    casters->triangles += casters->list.triangles;

    ff_view_block view = {.settings = {1, least_opacity}};
    ff_view_block_project(&view, &viewport, &projection.frustum);
    ff_gl_bind_views(gl, &casters->view_buffer, &view, 1);

    // Drawn apart and then copied, since a map's texels must not depend on its place in the atlas.
    ff_image map = ff_gl_borrow(&viewport, atlas->format);
    ff_gl_bind_target(gl, &(ff_target){.depth = map});
    glClearBufferfv(GL_DEPTH, 0, &projection.nothing);
    draw_casters(&viewport, &casters->list);
    glCopyImageSubData(map.texture, GL_TEXTURE_2D, 0, 0, 0, 0, atlas->texture, GL_TEXTURE_2D, 0,
                       (GLint)x, (GLint)y, 0, (GLsizei)map.width, (GLsizei)map.height, 1);
    ff_gl_return_image(gl, &map);
}

void ff_gl_casters_free(ff_gl_casters *casters, ff_gl *gl) {
    ff_gl_draw_list_free(&casters->list, gl);
    ff_gl_delete_buffer(gl, &casters->view_buffer);
}
