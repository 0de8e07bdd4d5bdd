// Averages the colour's samples. For the picture each is tone-mapped first, or the brightest would
// take the whole pixel and leave edges jagged; but a glow has to be added before the tone map.
#include "renderer/passes/sequence.h"

static bool has_samples(const ff_job *job) {
    return job->shape.samples > 1;
}

static ff_target choose_sums(ff_job *job, ff_defines *defines) {
    ff_target sums = {0};
    if (job->effects.bloom.enabled || ff_job_needs(job, FF_USE_RADIANCE)) {
        sums.colors[0] = ff_job_image(job, FF_USE_LIT_SUM);
        sums.colors[1] = job->shape.unlit ? ff_job_image(job, FF_USE_UNLIT_SUM) : (ff_image){0};
    }
    if (!job->effects.bloom.enabled && ff_job_needs(job, FF_USE_PICTURE)) {
        sums.colors[2] = ff_job_image(job, FF_USE_MAPPED_SUM);
        ff_job_define_tone_map(job, defines);
    }
    return sums;
}

static void run_accumulate(ff_job *job) {
    ff_defines defines;
    defines.length = 0;
    ff_job_read_color(job, &defines);
    ff_target sums = choose_sums(job, &defines);
    ff_gl_bind_target(job->gl, &sums);
    if (!ff_gl_use_program(job->gl, "screen", "accumulate", &defines)) {
        return;
    }
    glUniform1f(0, 1.0F / (float)job->shape.samples);
    if (job->sample > 0) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
    }
    ff_gl_draw_screen(job->gl);
    glDisable(GL_BLEND);
    if (job->sample + 1 == job->shape.samples) {
        job->images[FF_USE_LIT] = sums.colors[0];
        job->images[FF_USE_UNLIT] = sums.colors[1];
    }
}

const ff_pass ff_pass_accumulate = {.phase = FF_PHASE_SAMPLE,
                                    .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT),
                                    .writes = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT),
                                    .applies = has_samples,
                                    .run = run_accumulate};
