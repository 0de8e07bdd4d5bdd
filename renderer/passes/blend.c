// Draws blended surfaces over the rest, from back to front.
#include "renderer/passes/sequence.h"

static bool has_blended(const ff_job *job) {
    return job->context->plan.buckets & FF_BIT(FF_BUCKET_BLENDED);
}

// A lit surface covers unlit colour without adding to the unlit share.
static bool set_unlit_share(ff_job *job, const ff_batch *batch) {
    GLenum own = ff_batch_is_unlit(&job->context->plan, batch) ? GL_ONE : GL_ZERO;
    glBlendFuncSeparatei(1, GL_ONE, GL_ONE_MINUS_SRC_ALPHA, own, GL_ONE_MINUS_SRC_ALPHA);
    return true;
}

static void run_blend(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "forward",
                                         .defines = &defines,
                                         .detail = FF_DETAIL_SHADING,
                                         .buckets = FF_BIT(FF_BUCKET_BLENDED),
                                         .admit = set_unlit_share,
                                         .backs_first = true,
                                         .sharpen = job->shape.samples > 1});
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

const ff_pass ff_pass_blend = {.phase = FF_PHASE_SAMPLE,
                               .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH) |
                                        FF_BIT(FF_USE_LIGHTS),
                               .writes = FF_USES_COLOR,
                               .applies = has_blended,
                               .run = run_blend};
