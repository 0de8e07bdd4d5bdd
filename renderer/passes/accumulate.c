// Averages the colour's samples in linear light, for each quarter of the pixel. For the picture the
// quarters are then tone-mapped apart, or the brightest would take the whole pixel and leave edges
// jagged; but not with bloom, whose glow has to be added before the tone map.
#include "renderer/passes/sequence.h"

enum { MAPPED = 2 }; // the output of shaders/accumulate.frag.glsl

static bool has_samples(const ff_job *job) {
    return job->shape.samples > 1;
}

static ff_target pair_of(ff_job *job, ff_use lit, ff_use unlit) {
    return (ff_target){.colors = {ff_job_image(job, lit),
                                  job->shape.unlit ? ff_job_image(job, unlit) : (ff_image){0}}};
}

// Adds the term with this index to a mean of `count`.
static void add(ff_job *job, const ff_target *term, const ff_target *mean, uint32_t index,
                uint32_t count) {
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, job->shape.unlit, "UNLIT_IMAGE");
    if (mean->colors[MAPPED].texture) {
        ff_job_define_tone_map(job, &defines);
    }
    ff_gl_bind_image(0, &term->colors[0]);
    ff_gl_bind_image(1, &term->colors[1]);
    ff_gl_bind_target(job->gl, mean);
    if (!ff_gl_use_program(job->gl, "screen", "accumulate", &defines)) {
        return;
    }
    glUniform1f(0, 1.0F / (float)count);
    if (index > 0) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
    }
    ff_gl_draw_screen(job->gl);
    glDisable(GL_BLEND);
}

static ff_target choose_sums(ff_job *job) {
    ff_target sums = {0};
    if (job->effects.bloom.enabled || ff_job_needs(job, FF_USE_RADIANCE)) {
        sums = pair_of(job, FF_USE_LIT_SUM, FF_USE_UNLIT_SUM);
    }
    if (!job->effects.bloom.enabled && ff_job_needs(job, FF_USE_PICTURE)) {
        sums.colors[MAPPED] = ff_job_image(job, FF_USE_MAPPED_SUM);
    }
    return sums;
}

static void run_accumulate(ff_job *job) {
    uint32_t run = job->shape.samples / FF_QUARTERS;
    ff_target quarter = pair_of(job, FF_USE_LIT, FF_USE_UNLIT);
    if (run > 1) {
        ff_target sample = quarter;
        quarter = pair_of(job, FF_USE_LIT_QUARTER, FF_USE_UNLIT_QUARTER);
        add(job, &sample, &quarter, job->sample % run, run);
    }
    ff_target sums = choose_sums(job);
    if ((job->sample + 1) % run == 0) {
        add(job, &quarter, &sums, job->sample / run, FF_QUARTERS);
    }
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
