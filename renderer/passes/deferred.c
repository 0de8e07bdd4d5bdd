#include "renderer/passes/deferred.h"

#include <limits.h>
#include <stdlib.h>

#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

bool ff_gbuffer_takes(ff_gbuffer_way way, const ff_plan *plan, const ff_batch *batch) {
    return way != FF_GBUFFER_NONE && ff_batch_is_core(plan, batch) &&
           (way == FF_GBUFFER_DRAWN || ff_gbuffer_can_fill(plan, batch));
}

static bool is_deferred(const ff_job *job) {
    return job->shape.gbuffer != FF_GBUFFER_NONE;
}

static bool admit(ff_job *job, const ff_batch *batch) {
    return ff_gbuffer_takes(job->shape.gbuffer, &job->context->plan, batch);
}

static void draw(ff_job *job, const ff_image *image, const char *fragment, ff_detail detail) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_target target = {.colors = {*image}};
    ff_job_add_solid_images(job, &target, &defines);
    ff_gl_clear_image(job->gl, image);
    ff_gl_bind_target(job->gl, &target);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = fragment,
                                         .defines = &defines,
                                         .detail = detail,
                                         .buckets = FF_BUCKETS_OPAQUE,
                                         .admit = admit,
                                         .sharpen = ff_job_sharpen(job)});
}

// A strip at a time, which stays in the processor's cache.
static void fill(ff_job *job, const ff_image *numbers, const ff_image *gbuffer) {
    ff_context *context = job->context;
    ff_gbuffer_strip *strip = &context->strip;
    ff_gbuffer_source source = {&context->plan, &context->visible.list, &job->projection.frustum,
                                ff_job_sharpen(job)};
    size_t pixels = (size_t)gbuffer->width * FF_STRIP_ROWS;
    if (job->gl->failed ||
        !ff_gl_require(job->gl, ff_gbuffer_start(&strip->filler, &source) &&
                                    ff_array_reserve(&strip->numbers, pixels) &&
                                    ff_array_reserve(&strip->texels, FF_GBUFFER_WORDS * pixels))) {
        return;
    }
    for (uint32_t top = 0; top < gbuffer->height; top += FF_STRIP_ROWS) {
        uint32_t rows = FF_MIN(gbuffer->height - top, (uint32_t)FF_STRIP_ROWS);
        glGetTextureSubImage(numbers->texture, 0, 0, (GLint)top, 0, (GLsizei)gbuffer->width,
                             (GLsizei)rows, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, INT_MAX,
                             strip->numbers.items);
        ff_gbuffer_fill(strip->filler, top, rows, strip->numbers.items, strip->texels.items);
        glTextureSubImage2D(gbuffer->texture, 0, 0, (GLint)top, (GLsizei)gbuffer->width,
                            (GLsizei)rows, GL_RGBA_INTEGER, GL_UNSIGNED_INT, strip->texels.items);
    }
}

static void run_gbuffer(ff_job *job) {
    ff_image gbuffer = ff_job_image(job, FF_USE_GBUFFER);
    if (job->shape.gbuffer == FF_GBUFFER_DRAWN) {
        draw(job, &gbuffer, "gbuffer", FF_DETAIL_SHADING);
        return;
    }
    ff_image numbers = ff_job_borrow(job, GL_R32UI);
    draw(job, &numbers, "numbers", FF_DETAIL_COVERAGE);
    fill(job, &numbers, &gbuffer);
    ff_gl_return_image(job->gl, &numbers);
}

const ff_pass ff_pass_gbuffer = {.phase = FF_PHASE_SAMPLE,
                                 .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH),
                                 .writes = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH),
                                 .applies = is_deferred,
                                 .run = run_gbuffer};

static void run_lighting(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_occlusion_use(job, &defines);
    ff_define_if(&defines, job->context->plan.emits, "EMISSION");
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    ff_gl_bind_image(0, &job->images[FF_USE_GBUFFER]);
    ff_gl_bind_image(1, &job->images[FF_USE_DEPTH]);
    if (ff_gl_use_program(job->gl, "screen", "lighting", &defines)) {
        ff_draw_over(job);
    }
}

const ff_pass ff_pass_lighting = {.phase = FF_PHASE_SAMPLE,
                                  .reads = FF_BIT(FF_USE_GBUFFER) | FF_BIT(FF_USE_DEPTH) |
                                           FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                  .writes = FF_USES_COLOR,
                                  .applies = is_deferred,
                                  .run = run_lighting};

void ff_gbuffer_strip_free(ff_gbuffer_strip *strip) {
    ff_gbuffer_destroy(&strip->filler);
    free(strip->numbers.items);
    free(strip->texels.items);
}
