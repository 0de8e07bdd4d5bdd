// Turns lit and unlit colour into the `hdr` output and into the tone-mapped picture.
#include "renderer/gl/residents.h"
#include "renderer/passes/sequence.h"

static void resolve_into(ff_job *job, ff_use result, ff_defines *defines) {
    static const ff_sampling clamped = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP}};
    ff_gl_bind_target(job->gl, &(ff_target){.colors = {ff_job_image(job, result)}});
    ff_gl_bind_image(0, &job->images[FF_USE_LIT]);
    if (job->shape.unlit) {
        ff_gl_bind_image(1, &job->images[FF_USE_UNLIT]);
        ff_define_if(defines, true, "UNLIT_IMAGE");
    }
    if (job->shape.background == FF_BACKGROUND_IMAGE && job->stage->background) {
        ff_gl_bind_texture(job->gl, 2, job->stage->background, &clamped, 0);
        ff_define_if(defines, true, "BACKGROUND_IMAGE");
    }
    if (ff_gl_use_program(job->gl, "screen", "resolve", defines)) {
        ff_gl_draw_screen(job->gl);
    }
}

static void run_radiance(ff_job *job) {
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, true, "RADIANCE");
    resolve_into(job, FF_USE_RADIANCE, &defines);
}

const ff_pass ff_pass_radiance = {.phase = FF_PHASE_AFTER,
                                  .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT),
                                  .writes = FF_BIT(FF_USE_RADIANCE),
                                  .run = run_radiance};

static bool is_unfused(const ff_job *job) {
    return !job->shape.fused;
}

static void run_resolve(ff_job *job) {
    ff_defines defines;
    defines.length = 0;
    ff_job_define_tone_map(job, &defines);
    resolve_into(job, FF_USE_PICTURE, &defines);
}

const ff_pass ff_pass_resolve = {.phase = FF_PHASE_AFTER,
                                 .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT),
                                 .writes = FF_BIT(FF_USE_PICTURE),
                                 .applies = is_unfused,
                                 .run = run_resolve};
