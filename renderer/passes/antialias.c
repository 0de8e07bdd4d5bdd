// The `fast` anti-aliasing: one pass over the finished picture.
#include "renderer/passes/sequence.h"

static bool is_fast(const ff_job *job) {
    return job->shape.antialias == FF_ANTIALIAS_FAST && job->shape.samples == 1;
}

static void run_antialias(ff_job *job) {
    ff_image rough = job->images[FF_USE_PICTURE];
    job->images[FF_USE_PICTURE] = (ff_image){0};
    ff_gl_bind_image(0, &rough);
    if (ff_job_start_screen(job, "antialias", NULL, ff_job_image(job, FF_USE_PICTURE))) {
        ff_gl_draw_screen(job->gl);
    }
}

const ff_pass ff_pass_antialias = {.phase = FF_PHASE_AFTER,
                                   .reads = FF_BIT(FF_USE_PICTURE),
                                   .writes = FF_BIT(FF_USE_PICTURE),
                                   .applies = is_fast,
                                   .run = run_antialias};
