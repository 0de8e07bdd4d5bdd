// Draws blended and transmissive surfaces over the rest, from back to front at every pixel.
//
// The nearest few layers are found by depth peeling (Everitt, "Interactive Order-Independent
// Transparency"), so they are right even where surfaces cross. What lies beyond them is drawn
// first, sorted by the centres of its items.
#include "renderer/passes/resolve.h"
#include "renderer/passes/sequence.h"

enum { LAYERS = 4, BEST_LAYERS = 8 };

static bool has_translucent(const ff_job *job) {
    return (job->context->plan.buckets & FF_BUCKETS_TRANSLUCENT) && ff_job_shades(job);
}

static void start_beyond(const ff_image *layer, ff_defines *defines) {
    ff_gl_bind_image(FF_UNIT_NEARER_LAYER, layer);
    ff_define_if(defines, true, "BEYOND_LAYER");
}

// Finds the nearest surfaces beyond `nearer`, which may be NULL. False if there are none.
static bool peel(ff_job *job, const ff_image *nearer, const ff_image *layer) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_define_if(&defines, true, "PEEL");
    ff_gl_bind_image(FF_UNIT_SOLID_DEPTH, &job->images[FF_USE_DEPTH]);
    if (nearer) {
        start_beyond(nearer, &defines);
    }
    ff_gl_bind_target(job->gl, &(ff_target){.depth = *layer});
    glClearBufferfv(GL_DEPTH, 0, &job->projection.nothing);
    GLuint query;
    GLuint any = 0;
    glCreateQueries(GL_ANY_SAMPLES_PASSED, 1, &query);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "data",
                                         .defines = &defines,
                                         .detail = FF_DETAIL_COVERAGE,
                                         .buckets = FF_BUCKETS_TRANSLUCENT,
                                         .sharpen = ff_job_sharpen(job),
                                         .wires = ff_job_wires(job)});
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &any);
    glDeleteQueries(1, &query);
    return any;
}

// A lit surface covers unlit colour without adding to the unlit share.
static bool set_unlit_share(ff_job *job, const ff_batch *batch) {
    GLenum own = ff_batch_is_unlit(&job->context->plan, batch) ? GL_ONE : GL_ZERO;
    glBlendFuncSeparatei(1, GL_ONE, GL_ONE_MINUS_SRC_ALPHA, own, GL_ONE_MINUS_SRC_ALPHA);
    return true;
}

// What has been drawn so far, with the blurred levels that rough glass shows.
static ff_image take_backdrop(ff_job *job) {
    uint32_t side = FF_MAX(job->shape.width, job->shape.height);
    ff_image backdrop = ff_gl_borrow_image(job->gl, (ff_image){.format = GL_RGBA16F,
                                                               .width = job->shape.width,
                                                               .height = job->shape.height,
                                                               .levels = 1 + (uint32_t)log2(side)});
    ff_resolve_radiance(job, backdrop);
    glGenerateTextureMipmap(backdrop.texture);
    ff_gl_bind_image(FF_UNIT_BACKDROP, &backdrop);
    return backdrop;
}

// Shades the surfaces of a layer, or all that lie beyond it.
static void shade(ff_job *job, const ff_image *layer, bool beyond) {
    ff_image backdrop = job->context->plan.transmits ? take_backdrop(job) : (ff_image){0};
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_veil_occlusion_use(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    target.depth = beyond ? job->images[FF_USE_DEPTH] : *layer;
    if (beyond) {
        start_beyond(layer, &defines);
    }
    ff_gl_bind_target(job->gl, &target);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    ff_draw_geometry(job, &job->context->visible,
                     &(ff_geometry_pass){.fragment = "forward",
                                         .defines = &defines,
                                         .detail = FF_DETAIL_SHADING,
                                         .buckets = FF_BUCKETS_TRANSLUCENT,
                                         .admit = set_unlit_share,
                                         .depth_test = beyond ? 0 : GL_EQUAL,
                                         .backs_first = beyond,
                                         .sharpen = ff_job_sharpen(job),
                                         .wires = ff_job_wires(job)});
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    ff_gl_return_image(job->gl, &backdrop);
}

static void run_translucent(ff_job *job) {
    ff_image layers[BEST_LAYERS];
    size_t most = job->effects.best ? BEST_LAYERS : LAYERS;
    size_t count = 0;
    for (; count < most; count++) {
        layers[count] = ff_job_borrow(job, GL_DEPTH_COMPONENT32F);
        if (!peel(job, count ? &layers[count - 1] : NULL, &layers[count])) {
            ff_gl_return_image(job->gl, &layers[count]);
            break;
        }
    }
    if (count == most) {
        shade(job, &layers[count - 1], true);
    }
    while (count-- > 0) {
        shade(job, &layers[count], false);
        ff_gl_return_image(job->gl, &layers[count]);
    }
}

const ff_pass ff_pass_translucent = {.phase = FF_PHASE_SAMPLE,
                                     .reads = FF_BIT(FF_USE_VISIBLE) | FF_BIT(FF_USE_DEPTH) |
                                              FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                     .writes = FF_USES_COLOR,
                                     .applies = has_translucent,
                                     .run = run_translucent};
