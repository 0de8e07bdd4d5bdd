#include "renderer/passes/resolve.h"

#include "renderer/gl/residents.h"
#include "renderer/passes/sequence.h"

enum { BACKGROUND_UNIT = 2, GLOW_UNIT, INK_UNIT };

static bool start(ff_job *job, ff_image result, ff_defines *defines) {
    static const ff_sampling clamped = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP}};
    ff_job_read_color(job, defines);
    if (job->shape.background == FF_BACKGROUND_IMAGE && job->stage->background) {
        ff_gl_bind_texture(job->gl, BACKGROUND_UNIT, job->stage->background, &clamped, 0);
        ff_define_if(defines, true, "BACKGROUND_IMAGE");
    }
    if (job->images[FF_USE_GLOW].texture) {
        ff_gl_bind_image(GLOW_UNIT, &job->images[FF_USE_GLOW]);
        ff_define_if(defines, true, "GLOW");
    }
    return ff_job_start_screen(job, "resolve", defines, result);
}

void ff_resolve_radiance(ff_job *job, ff_image result) {
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, true, "RADIANCE");
    if (start(job, result, &defines)) {
        ff_gl_draw_screen(job->gl);
    }
}

static void run_radiance(ff_job *job) {
    ff_resolve_radiance(job, ff_job_image(job, FF_USE_RADIANCE));
}

const ff_pass ff_pass_radiance = {.phase = FF_PHASE_AFTER,
                                  .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT) |
                                           FF_BIT(FF_USE_GLOW),
                                  .writes = FF_BIT(FF_USE_RADIANCE),
                                  .run = run_radiance};

static bool is_unfused(const ff_job *job) {
    return !job->shape.fused;
}

static void run_resolve(ff_job *job) {
    const ff_image *mapped = &job->images[FF_USE_MAPPED_SUM];
    bool inked = job->effects.outline.enabled;
    ff_defines defines;
    defines.length = 0;
    ff_job_define_tone_map(job, &defines);
    ff_define_if(&defines, inked, "INK");
    ff_define_if(&defines, mapped->texture, "MAPPED");
    ff_gl_bind_image(INK_UNIT, &job->images[FF_USE_MEAN_INK]);
    if (start(job, ff_job_image(job, FF_USE_PICTURE), &defines)) {
        if (mapped->texture) {
            ff_gl_bind_image(0, mapped);
        }
        if (inked) {
            glUniform4fv(0, 1, job->effects.outline.color);
        }
        ff_gl_draw_screen(job->gl);
    }
}

const ff_pass ff_pass_resolve = {.phase = FF_PHASE_AFTER,
                                 .reads = FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT) |
                                          FF_BIT(FF_USE_GLOW) | FF_BIT(FF_USE_MEAN_INK),
                                 .writes = FF_BIT(FF_USE_PICTURE),
                                 .applies = is_unfused,
                                 .run = run_resolve};
