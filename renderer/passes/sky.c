// Shows the environment where no solid surface is.
#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

static bool shows_sky(const ff_job *job) {
    return job->shape.background == FF_BACKGROUND_ENVIRONMENT;
}

static void run_sky(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_environment_use(job, &defines);
    if (job->environment.panorama) {
        ff_panorama_use(job);
        ff_define_if(&defines, true, "PANORAMA");
    }
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    if (ff_gl_use_program(job->gl, "screen", "sky", &defines)) {
        ff_draw_behind(job);
    }
}

const ff_pass ff_pass_sky = {.phase = FF_PHASE_SAMPLE,
                             .reads = FF_BIT(FF_USE_DEPTH),
                             .writes = FF_USES_COLOR,
                             .applies = shows_sky,
                             .run = run_sky};
