#include "renderer/gl/passes/caster_maps.h"

#include <stdlib.h>

enum { MOST_TEXELS = 32 << 20 }; // of the maps that are drawn at once

typedef struct ff_gl_map_request {
    ff_projection projection;
    ff_rect part;
    uint32_t x, y;
    ff_image atlas;
    float least_opacity;
    uint32_t shot;
} request;

void ff_gl_request_map(ff_gl_casters *casters, const ff_gl_map *map, const ff_rect *part,
                       float least_opacity, const ff_image *atlas) {
    request *added = ff_array_push(&casters->requests);
    if (ff_gl_require(casters->gl, added)) {
        ff_rect whole = {0, 0, (int32_t)map->frustum.width, (int32_t)map->frustum.height};
        *added = (request){.projection =
                               ff_projection_of(&map->frustum, &casters->prepared->stage->bounds),
                           .part = part ? *part : whole,
                           .x = map->x,
                           .y = map->y,
                           .atlas = *atlas,
                           .least_opacity = least_opacity,
                           .shot = casters->shot};
    }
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

static void aim(ff_gl_casters *casters, const ff_gl_viewport *viewport, const request *maps,
                uint32_t count, GLuint tallies) {
    ff_gl_camera cameras[FF_MAX_BATCHED_SHOTS];
    for (uint32_t at = 0; at < count; at++) {
        ff_projection part = maps[at].projection;
        casters->views[at].record.solid_alpha = maps[at].least_opacity;
        ff_view_block_project(&casters->views[at], viewport, &part.frustum);
        part.frustum = ff_frustum_part(&part.frustum, maps[at].part);
        cameras[at] = ff_gl_camera_of(&part, casters->list.scene->batches, 0, maps[at].shot);
        cameras[at].casters = true;
    }
    ff_gl_cull(&casters->list, casters->gl, cameras, count, tallies);
    ff_gl_bind_views(casters->gl, &casters->view_buffer, casters->views, count);
}

// Drawn at full size and then copied, since a map's texels must depend neither on its place in the
// atlas nor on the part.
static void draw_together(ff_gl_casters *casters, const request *maps, uint32_t count,
                          uint32_t most, GLuint tallies) {
    ff_gl *gl = casters->gl;
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, &maps->projection);
    ff_gl_viewport_hold(&viewport, count, most);
    aim(casters, &viewport, maps, count, tallies);
    ff_image depth = ff_gl_borrow(&viewport, maps->atlas.format);
    ff_gl_bind_target(gl, &(ff_target){.depth = depth});
    if (count == 1) {
        glEnable(GL_SCISSOR_TEST);
        glScissor(maps->part.x, maps->part.y, maps->part.width, maps->part.height);
    }
    glClearBufferfv(GL_DEPTH, 0, &viewport.nothing);
    draw_casters(&viewport, &casters->list);
    glDisable(GL_SCISSOR_TEST);
    for (uint32_t at = 0; at < count && !gl->failed; at++) {
        ff_rect part = maps[at].part;
        glCopyImageSubData(depth.texture, GL_TEXTURE_2D_ARRAY, 0, part.x, part.y, (GLint)at,
                           maps[at].atlas.texture, GL_TEXTURE_2D, 0, (GLint)maps[at].x + part.x,
                           (GLint)maps[at].y + part.y, 0, part.width, part.height, 1);
    }
    ff_gl_return_image(gl, &depth);
}

static bool are_alike(const request *a, const request *b) {
    return a->atlas.format == b->atlas.format &&
           a->projection.frustum.width == b->projection.frustum.width &&
           a->projection.frustum.orthographic == b->projection.frustum.orthographic &&
           a->projection.nothing == b->projection.nothing;
}

// No two requests are for the same texels, so their order is free.
void ff_gl_draw_maps(ff_gl_casters *casters, GLuint tallies) {
    request *maps = casters->requests.items;
    size_t left = casters->requests.count;
    while (left > 0 && ff_gl_goes_on(casters->gl)) {
        uint32_t side = maps->projection.frustum.width;
        uint32_t most = FF_CLAMP(MOST_TEXELS / (side * side), 1,
                                 ff_gl_scene_most_shots(casters->list.scene, casters->gl));
        uint32_t count = 1;
        for (size_t at = 1; at < left && count < most; at++) {
            if (are_alike(maps, &maps[at])) {
                request other = maps[count];
                maps[count++] = maps[at];
                maps[at] = other;
            }
        }
        draw_together(casters, maps, count, most, tallies);
        maps += count;
        left -= count;
    }
    casters->requests.count = 0;
}

void ff_gl_casters_free(ff_gl_casters *casters) {
    ff_gl_draw_list_free(&casters->list, casters->gl);
    ff_gl_delete_buffer(casters->gl, &casters->view_buffer);
    free(casters->requests.items);
}
