// Shades, as they are drawn, the solid surfaces that do not go through the G-buffer.
#include "renderer/passes/sequence.h"

static bool admit_rest(ff_job *job, const ff_batch *batch) {
    return !ff_gbuffer_takes(job->shape.gbuffer, &job->context->plan, batch);
}

static bool has_forward(const ff_job *job) {
    return job->shape.forward && ff_job_shades(job);
}

static void run_forward(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_occlusion_use(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    ff_job_add_solid_images(job, &target, &defines);
    ff_gl_bind_target(job->gl, &target);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "forward",
                                         .defines = &defines,
                                         .detail = FF_DETAIL_SHADING,
                                         .buckets = FF_BUCKETS_OPAQUE,
                                         .admit = admit_rest,
                                         .sharpen = ff_job_sharpen(job),
                                         .wires = ff_job_wires(job)});
}

const ff_pass ff_pass_forward = {.phase = FF_PHASE_SAMPLE,
                                 .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH) |
                                          FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                 .writes = FF_USES_COLOR | FF_BIT(FF_USE_DEPTH),
                                 .applies = has_forward,
                                 .run = run_forward};
