#include "renderer/passes/occlusion.h"

#include "renderer/passes/relief.h"
#include "renderer/passes/sequence.h"

// The most pixels that the radius of ambient occlusion spans.
static uint32_t crease_pixels(const ff_ambient_occlusion *settings, const ff_frustum *whole) {
    uint32_t side = FF_MIN(whole->width, whole->height);
    return FF_CLAMP(side / (settings->radius.given ? 4 : 10), 2, FF_MOST_CREASE_PIXELS);
}

static const double SCENE_SHARE = 0.08; // of the scene's diagonal: the default radius

static bool is_occluded(const ff_job *job) {
    return job->shape.sky_occlusion || job->effects.ambient_occlusion.enabled;
}

// Gives `noisy` back. The relief must be bound.
static void denoise(ff_job *job, const ff_defines *defines, ff_image *noisy, ff_use result) {
    ff_gl_bind_image(1, noisy);
    if (ff_job_start_screen(job, "denoise", defines, ff_job_image(job, result))) {
        ff_gl_draw_screen(job->gl);
    }
    ff_gl_return_image(job->gl, noisy);
}

// `relief` is the first of three uses, which OCCLUSION and HIDDEN follow.
static void draw_sky_occlusion(ff_job *job, ff_use relief) {
    const ff_sky_maps *maps = &job->context->sky_maps;
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_environment_use(job, &defines);
    ff_gl_bind_image(0, &job->images[relief]);
    ff_gl_bind_image(1, &maps->atlas);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_SKY, maps->block);
    ff_target noisy = {.colors = {ff_job_borrow(job, GL_RGBA16F), ff_job_borrow(job, GL_RGBA16F)}};
    ff_gl_bind_target(job->gl, &noisy);
    if (ff_gl_use_program(job->gl, "screen", "sky_occlusion", &defines)) {
        glUniform2i(0, (GLint)maps->suns, (GLint)maps->count);
        ff_gl_draw_screen(job->gl);
    }
    denoise(job, &defines, &noisy.colors[0], relief + 1);
    denoise(job, &defines, &noisy.colors[1], relief + 2);
}

static void draw_creases(ff_job *job, ff_defines *defines) {
    const ff_ambient_occlusion *settings = &job->effects.ambient_occlusion;
    const ff_box *bounds = &job->stage->bounds;
    double radius = settings->radius.given
                        ? settings->radius.value
                        : SCENE_SHARE * ff_length(ff_subtract(bounds->max, bounds->min));
    ff_image noisy = ff_job_borrow(job, GL_RGBA8);
    if (ff_job_start_screen(job, "creases", defines, noisy)) {
        glUniform3f(0, (float)radius, (float)crease_pixels(settings, &job->whole),
                    settings->intensity);
        ff_gl_draw_screen(job->gl);
    }
    if (job->shape.sky_occlusion) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_DST_COLOR, GL_ZERO);
    }
    denoise(job, defines, &noisy, FF_USE_OCCLUSION);
    glDisable(GL_BLEND);
}

static void run_occlusion(ff_job *job) {
    ff_image relief = ff_job_image(job, FF_USE_RELIEF);
    ff_draw_relief(job, FF_BUCKETS_OPAQUE, &relief);
    ff_gl_bind_image(0, &relief);
    ff_defines defines;
    ff_job_define_view(job, &defines);
    if (job->shape.sky_occlusion) {
        draw_sky_occlusion(job, FF_USE_RELIEF);
    }
    if (job->effects.ambient_occlusion.enabled) {
        draw_creases(job, &defines);
    }
    if (job->shape.sky_occlusion && (job->context->plan.buckets & FF_BUCKETS_TRANSLUCENT)) {
        relief = ff_job_image(job, FF_USE_VEIL_RELIEF);
        ff_draw_relief(job, FF_BUCKETS_TRANSLUCENT, &relief);
        draw_sky_occlusion(job, FF_USE_VEIL_RELIEF);
    }
}

const ff_pass ff_pass_occlusion = {.phase = FF_PHASE_BEFORE,
                                   .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_SKY_MAPS),
                                   .writes = FF_BIT(FF_USE_OCCLUSION) | FF_BIT(FF_USE_RELIEF),
                                   .applies = is_occluded,
                                   .run = run_occlusion};

static void use(ff_job *job, ff_defines *defines, ff_use relief) {
    if (job->images[relief].texture) {
        ff_gl_bind_image(FF_UNIT_RELIEF, &job->images[relief]);
        ff_gl_bind_image(FF_UNIT_OCCLUSION, &job->images[relief + 1]);
        ff_gl_bind_image(FF_UNIT_HIDDEN, &job->images[relief + 2]);
        ff_define_if(defines, true, "OCCLUSION_IMAGE");
        ff_define_if(defines, job->shape.samples > 1, "OFF_CENTRE");
        ff_define_if(defines, job->shape.sky_occlusion, "SKY_OCCLUSION");
    }
}

void ff_occlusion_use(ff_job *job, ff_defines *defines) {
    use(job, defines, FF_USE_RELIEF);
}

void ff_veil_occlusion_use(ff_job *job, ff_defines *defines) {
    use(job, defines, FF_USE_VEIL_RELIEF);
}
