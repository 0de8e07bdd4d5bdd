// Core PBR surfaces go into the G-buffer, and are then lit once a pixel.
#include "renderer/passes/sequence.h"

static bool is_deferred(const ff_job *job) {
    return job->shape.deferred;
}

static bool admit_core(ff_job *job, const ff_batch *batch) {
    return ff_batch_is_core(&job->context->plan, batch);
}

static void run_gbuffer(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_target target = {.colors = {ff_job_image(job, FF_USE_GBUFFER)}};
    ff_job_add_solid_images(job, &target, &defines);
    ff_gl_clear_image(job->gl, &target.colors[0]);
    ff_gl_bind_target(job->gl, &target);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "gbuffer",
                                         .defines = &defines,
                                         .detail = FF_DETAIL_SHADING,
                                         .buckets = FF_BUCKETS_OPAQUE,
                                         .admit = admit_core,
                                         .sharpen = ff_job_sharpen(job)});
}

const ff_pass ff_pass_gbuffer = {.phase = FF_PHASE_SAMPLE,
                                 .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH),
                                 .writes = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH),
                                 .applies = is_deferred,
                                 .run = run_gbuffer};

static void run_lighting(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_occlusion_use(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    ff_gl_bind_target(job->gl, &target);
    ff_gl_bind_image(0, &job->images[FF_USE_GBUFFER]);
    ff_gl_bind_image(1, &job->images[FF_USE_DEPTH]);
    if (ff_gl_use_program(job->gl, "screen", "lighting", &defines)) {
        ff_gl_draw_screen(job->gl);
    }
}

const ff_pass ff_pass_lighting = {.phase = FF_PHASE_SAMPLE,
                                  .reads = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH) |
                                           FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                  .writes = FF_USES_COLOR,
                                  .applies = is_deferred,
                                  .run = run_lighting};
