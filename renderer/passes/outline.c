// Ink on steps in depth and on creases: once at the pixels' centres for the `outline` output, and
// for each sample of the colour.
#include "renderer/passes/relief.h"
#include "renderer/passes/sequence.h"

static void draw_ink(ff_job *job, ff_use use, float share, bool add) {
    const ff_outline *outline = &job->effects.outline;
    ff_image relief = ff_job_borrow(job, GL_RGBA32F);
    ff_draw_relief(job, FF_BUCKETS_ALL, &relief);
    ff_gl_bind_image(0, &relief);
    if (ff_job_start_screen(job, "outline", NULL, ff_job_image(job, use))) {
        glUniform4f(0, outline->depth_threshold, outline->depth_sensitivity,
                    outline->normal_threshold, outline->softness);
        glUniform2f(1, outline->width, share);
        if (add) {
            glEnable(GL_BLEND);
            glBlendFunc(GL_ONE, GL_ONE);
        }
        ff_gl_draw_screen(job->gl);
        glDisable(GL_BLEND);
    }
    ff_gl_return_image(job->gl, &relief);
}

static void run_ink(ff_job *job) {
    draw_ink(job, FF_USE_INK, 1, false);
}

const ff_pass ff_pass_ink = {.phase = FF_PHASE_BEFORE,
                             .reads = FF_BIT(FF_USE_VISIBLE),
                             .writes = FF_BIT(FF_USE_INK),
                             .run = run_ink};

static bool is_outlined(const ff_job *job) {
    return job->effects.outline.enabled;
}

static void run_outline(ff_job *job) {
    draw_ink(job, FF_USE_MEAN_INK, 1.0F / (float)job->shape.samples, job->sample > 0);
}

const ff_pass ff_pass_outline = {.phase = FF_PHASE_SAMPLE,
                                 .reads = FF_BIT(FF_USE_VISIBLE),
                                 .writes = FF_BIT(FF_USE_MEAN_INK),
                                 .applies = is_outlined,
                                 .run = run_outline};
