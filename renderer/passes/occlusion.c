// Finds how much of the far light reaches each pixel's solid surface: from its neighbours in the
// picture (`ambient_occlusion`), and from the sky maps (`quality: "best"`).
#include "renderer/passes/reach.h"
#include "renderer/passes/relief.h"
#include "renderer/passes/sequence.h"

static const double SCENE_SHARE = 0.08; // of the scene's diagonal: the default radius

static bool is_occluded(const ff_job *job) {
    return job->shape.sky_occlusion || job->effects.ambient_occlusion.enabled;
}

static void draw_sky_occlusion(ff_job *job, ff_defines *defines) {
    const ff_sky_maps *maps = &job->context->sky_maps;
    ff_gl_bind_image(1, &maps->atlas);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_SKY, maps->block);
    if (ff_job_start_screen(job, "sky_occlusion", defines, ff_job_image(job, FF_USE_OCCLUSION))) {
        ff_gl_draw_screen(job->gl);
    }
}

static void draw_creases(ff_job *job, ff_defines *defines) {
    const ff_ambient_occlusion *settings = &job->effects.ambient_occlusion;
    const ff_box *bounds = &job->stage->bounds;
    double radius = settings->radius.given
                        ? settings->radius.value
                        : SCENE_SHARE * ff_length(ff_subtract(bounds->max, bounds->min));
    ff_image noisy = ff_job_borrow(job, GL_R16F);
    if (ff_job_start_screen(job, "creases", defines, noisy)) {
        glUniform3f(0, (float)radius, (float)ff_crease_pixels(settings, &job->whole),
                    settings->intensity);
        ff_gl_draw_screen(job->gl);
    }
    ff_gl_bind_image(1, &noisy);
    if (ff_job_start_screen(job, "creases_blur", defines, ff_job_image(job, FF_USE_OCCLUSION))) {
        if (job->shape.sky_occlusion) {
            glEnable(GL_BLEND);
            glBlendFunc(GL_DST_COLOR, GL_ZERO);
        }
        ff_gl_draw_screen(job->gl);
        glDisable(GL_BLEND);
    }
    ff_gl_return_image(job->gl, &noisy);
}

static void run_occlusion(ff_job *job) {
    ff_image relief = ff_job_image(job, FF_USE_RELIEF);
    ff_draw_relief(job, FF_BUCKETS_OPAQUE, &relief);
    ff_gl_bind_image(0, &relief);
    ff_defines defines;
    ff_job_define_view(job, &defines);
    if (job->shape.sky_occlusion) {
        draw_sky_occlusion(job, &defines);
    }
    if (job->effects.ambient_occlusion.enabled) {
        draw_creases(job, &defines);
    }
}

const ff_pass ff_pass_occlusion = {.phase = FF_PHASE_BEFORE,
                                   .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_SKY_MAPS),
                                   .writes = FF_BIT(FF_USE_OCCLUSION) | FF_BIT(FF_USE_RELIEF),
                                   .applies = is_occluded,
                                   .run = run_occlusion};
