// Spreads what is brighter than the threshold into a glow, which resolve.c adds.
#include "renderer/passes/blur.h"
#include "renderer/passes/sequence.h"

static bool blooms(const ff_job *job) {
    return job->effects.bloom.enabled;
}

static void run_bloom(ff_job *job) {
    ff_defines defines;
    defines.length = 0;
    ff_job_read_color(job, &defines);
    if (ff_job_start_screen(job, "bloom", &defines, ff_job_image(job, FF_USE_GLOW))) {
        glUniform2f(0, job->effects.bloom.threshold, job->effects.bloom.intensity);
        ff_gl_draw_screen(job->gl);
    }
    ff_blur(job, &job->images[FF_USE_GLOW], job->effects.bloom.amount);
}

const ff_pass ff_pass_bloom = {.phase = FF_PHASE_AFTER,
                               .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT),
                               .writes = FF_BIT(FF_USE_GLOW),
                               .applies = blooms,
                               .run = run_bloom};
