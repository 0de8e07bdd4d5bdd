#include "renderer/gl/passes/caster_maps.h"

#include "renderer/gl/geometry/cull.h"
#include "renderer/gl/geometry/view_block.h"

static void cull_part(ff_gl_casters *casters, ff_projection projection, ff_rect part) {
    projection.frustum = ff_frustum_part(&projection.frustum, part);
    ff_gl_cull_query query = {
        .prepared = casters->prepared, .projection = &projection, .casters = true};
    ff_gl_draw_list_start(&casters->list, casters->materials);
    ff_gl_require(casters->gl, ff_gl_cull(&query, &casters->list));
    casters->triangles += casters->list.triangles;
}

static void draw_casters(const ff_gl_viewport *viewport, ff_gl_draw_list *list) {
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_gl_draw_desc desc = {.fragment = "caster",
                            .defines = &defines,
                            .detail = FF_DETAIL_COVERAGE,
                            .buckets = FF_BUCKETS_OPAQUE,
                            .both_sides = true};
    ff_gl_draw(viewport, list, &desc);
    desc.detail = FF_DETAIL_SHADING;
    desc.buckets = FF_BUCKETS_TRANSLUCENT;
    ff_gl_draw(viewport, list, &desc);
}

void ff_gl_draw_caster_map(ff_gl_casters *casters, const ff_gl_map *map, const ff_rect *part,
                           float least_opacity, const ff_image *atlas) {
    ff_gl *gl = casters->gl;
    ff_projection projection = ff_projection_of(&map->frustum, &casters->prepared->stage->bounds);
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, &projection);
    ff_rect area =
        part ? *part : (ff_rect){0, 0, (int32_t)viewport.width, (int32_t)viewport.height};
    cull_part(casters, projection, area);
    ff_view_block view = {.record.solid_alpha = least_opacity};
    ff_view_block_project(&view, &viewport, &projection.frustum);
    ff_gl_bind_views(gl, &casters->view_buffer, &view, 1);

    // Drawn at full size and then copied, since a map's texels must depend neither on its place in
    // the atlas nor on the part.
    ff_image depth = ff_gl_borrow(&viewport, atlas->format);
    ff_gl_bind_target(gl, &(ff_target){.depth = depth});
    glEnable(GL_SCISSOR_TEST);
    glScissor(area.x, area.y, area.width, area.height);
    glClearBufferfv(GL_DEPTH, 0, &projection.nothing);
    draw_casters(&viewport, &casters->list);
    glDisable(GL_SCISSOR_TEST);
    glCopyImageSubData(depth.texture, GL_TEXTURE_2D, 0, area.x, area.y, 0, atlas->texture,
                       GL_TEXTURE_2D, 0, (GLint)map->x + area.x, (GLint)map->y + area.y, 0,
                       area.width, area.height, 1);
    ff_gl_return_image(gl, &depth);
}

void ff_gl_casters_free(ff_gl_casters *casters) {
    ff_gl_draw_list_free(&casters->list, casters->gl);
    ff_gl_delete_buffer(casters->gl, &casters->view_buffer);
}
