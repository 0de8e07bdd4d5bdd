#include "renderer/passes/caster_maps.h"

#include "renderer/passes/job.h"

ff_caster_bounds ff_job_casters(ff_job *job) {
    ff_caster_maps *maps = &job->context->caster_maps;
    if (!maps->measured || maps->revision != job->stage->revision) {
        maps->measured = true;
        maps->revision = job->stage->revision;
        maps->bounds = ff_find_casters(job->stage);
    }
    return maps->bounds;
}

bool ff_caster_key_holds(const ff_job *job, ff_caster_key *key) {
    bool holds = key->valid && key->revision == job->stage->revision &&
                 key->solid_alpha == job->effects.solid_alpha;
    *key = (ff_caster_key){job->stage->revision, job->effects.solid_alpha, true};
    return holds;
}

static void draw_casters(ff_job *job, const ff_projection *projection) {
    ff_drawable *drawable = &job->context->caster_maps.drawable;
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, projection->frustum.orthographic, "ORTHOGRAPHIC");
    ff_geometry_pass pass = {.fragment = "data",
                             .defines = &defines,
                             .detail = FF_DETAIL_COVERAGE,
                             .buckets = FF_BUCKETS_OPAQUE,
                             .projection = projection,
                             .both_sides = true};
    ff_draw_geometry(job, drawable, &pass);
    if (job->context->plan.buckets & FF_BUCKETS_TRANSLUCENT) {
        pass.fragment = "translucent_caster";
        pass.detail = FF_DETAIL_SHADING;
        pass.buckets = FF_BUCKETS_TRANSLUCENT;
        ff_draw_geometry(job, drawable, &pass);
    }
}

void ff_draw_caster_map(ff_job *job, const ff_frustum *frustum, float least_opacity,
                        const ff_image *atlas, uint32_t x, uint32_t y) {
    ff_context *context = job->context;
    ff_caster_maps *maps = &context->caster_maps;
    ff_projection projection = ff_projection_of(frustum, &job->stage->bounds);
    ff_cull_query query = {.stage = job->stage,
                           .plan = &context->plan,
                           .projection = &projection,
                           .level = context->gpu_path ? FF_CULL_ITEMS : FF_CULL_CLUSTERS,
                           .casters = true};
    ff_drawable_clear(&maps->drawable);
    ff_gl_require(job->gl, ff_cull(&maps->culler, &query, &maps->drawable.list));
    job->triangles += ff_drawable_triangles(&maps->drawable, &context->plan, 0);

    ff_view_block view = {.settings = {1, least_opacity}};
    ff_view_block_project(&view, &projection, job->gl->largest_side);
    ff_gl_fill_buffer(job->gl, &maps->view_buffer, &view, sizeof view);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_VIEW, maps->view_buffer);

    // Drawn apart and then copied, since a map's texels must not depend on its place in the atlas.
    ff_image map = ff_gl_borrow_image(
        job->gl,
        (ff_image){.format = atlas->format, .width = frustum->width, .height = frustum->height});
    ff_gl_bind_target(job->gl, &(ff_target){.depth = map});
    glClearBufferfv(GL_DEPTH, 0, &projection.nothing);
    draw_casters(job, &projection);
    glCopyImageSubData(map.texture, GL_TEXTURE_2D, 0, 0, 0, 0, atlas->texture, GL_TEXTURE_2D, 0,
                       (GLint)x, (GLint)y, 0, (GLsizei)map.width, (GLsizei)map.height, 1);
    ff_gl_return_image(job->gl, &map);
}

void ff_caster_maps_free(ff_caster_maps *maps, ff_gl *gl) {
    ff_culler_free(&maps->culler);
    ff_drawable_free(&maps->drawable, gl);
    ff_gl_delete_buffer(gl, &maps->view_buffer);
}
