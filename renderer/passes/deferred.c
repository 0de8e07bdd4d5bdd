#include "renderer/passes/deferred.h"

#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

bool ff_gbuffer_takes(ff_gbuffer_way way, const ff_plan *plan, const ff_batch *batch) {
    return way != FF_GBUFFER_NONE && ff_batch_is_core(plan, batch) &&
           (way == FF_GBUFFER_DRAWN || ff_gbuffer_can_fill(plan, batch));
}

static bool device_finds_surfaces(const ff_job *job) {
    return job->shape.gbuffer != FF_GBUFFER_NONE && !job->shape.rastered_color;
}

static bool admit(ff_job *job, const ff_batch *batch) {
    return ff_gbuffer_takes(job->shape.gbuffer, &job->context->plan, batch);
}

static void draw(ff_job *job, const ff_image *image, const char *fragment, ff_detail detail) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_target target = {.colors = {*image}};
    ff_job_add_solid_images(job, &target, &defines);
    ff_gl_clear_image(job->gl, image);
    ff_gl_bind_target(job->gl, &target);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = fragment,
                                         .defines = &defines,
                                         .detail = detail,
                                         .buckets = FF_BUCKETS_OPAQUE,
                                         .admit = admit,
                                         .sharpen = ff_job_sharpen(job)});
}

static void run_gbuffer(ff_job *job) {
    if (job->shape.gbuffer == FF_GBUFFER_DRAWN) {
        ff_image gbuffer = ff_job_image(job, FF_USE_GBUFFER);
        draw(job, &gbuffer, "gbuffer", FF_DETAIL_SHADING);
        return;
    }
    ff_image numbers = ff_job_borrow(job, GL_R32UI);
    draw(job, &numbers, "numbers", FF_DETAIL_COVERAGE);
    ff_fill_color(job, &numbers);
    ff_gl_return_image(job->gl, &numbers);
}

const ff_pass ff_pass_gbuffer = {
    .phase = FF_PHASE_SAMPLE,
    .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH) | FF_BIT(FF_USE_LIGHTS),
    .writes = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH) | FF_USES_COLOR,
    .applies = device_finds_surfaces,
    .run = run_gbuffer};

static bool device_lights(const ff_job *job) {
    return job->shape.gbuffer == FF_GBUFFER_DRAWN || job->shape.gbuffer == FF_GBUFFER_FILLED;
}

static void run_lighting(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_occlusion_use(job, &defines);
    ff_define_if(&defines, job->context->plan.emits, "EMISSION");
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    ff_gl_bind_image(0, &job->images[FF_USE_GBUFFER]);
    ff_gl_bind_image(1, &job->images[FF_USE_DEPTH]);
    if (ff_gl_use_program(job->gl, "screen", "lighting", &defines)) {
        ff_draw_over(job);
    }
}

const ff_pass ff_pass_lighting = {.phase = FF_PHASE_SAMPLE,
                                  .reads = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH) |
                                           FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                  .writes = FF_USES_COLOR,
                                  .applies = device_lights,
                                  .run = run_lighting};
