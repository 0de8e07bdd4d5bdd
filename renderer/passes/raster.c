#include "renderer/passes/raster.h"

#include "renderer/passes/sequence.h"

static const ff_raster *draw(ff_job *job, uint8_t sharpen, bool numbered) {
    ff_raster *raster = &job->context->raster;
    if (!job->rastered) {
        ff_raster_query query = {job->stage, &job->context->plan, &job->projection, sharpen,
                                 numbered};
        job->rastered = ff_gl_require(job->gl, ff_raster_draw(raster, &query));
        job->triangles += raster->triangles;
    }
    return raster;
}

const ff_raster *ff_job_raster(ff_job *job) {
    return draw(job, ff_job_sharpen(job), true);
}

static bool has_rastered_data(const ff_job *job) {
    return job->shape.rastered_data;
}

static void identify(ff_job *job, const ff_raster *raster, ff_layer layer, ff_use use) {
    const ff_destination *to = &job->destinations[layer];
    if (to->pixels) {
        ff_raster_identify(raster, layer == FF_LAYER_ELEMENT, to->pixels, to->row_pixels);
        job->delivered |= FF_BIT(use);
    }
}

static void run_raster_data(ff_job *job) {
    bool shared = job->shape.rastered_color && job->shape.samples == 1;
    const ff_raster *raster =
        draw(job, 0, shared || ff_job_needs(job, FF_USE_ITEM) || ff_job_needs(job, FF_USE_ELEMENT));
    if (job->gl->failed) {
        return;
    }
    identify(job, raster, FF_LAYER_ITEM, FF_USE_ITEM);
    identify(job, raster, FF_LAYER_ELEMENT, FF_USE_ELEMENT);
    if (job->destinations[FF_LAYER_DEPTH].pixels) {
        ff_deliver_depths(raster->map.depths.items, raster->map.stride, job->shape.width,
                          job->shape.height, &job->destinations[FF_LAYER_DEPTH]);
        job->delivered |= FF_BIT(FF_USE_DATA_DEPTH);
    }
}

const ff_pass ff_pass_raster_data = {.phase = FF_PHASE_BEFORE,
                                     .writes = FF_BIT(FF_USE_DATA_DEPTH) | FF_BIT(FF_USE_ITEM) |
                                               FF_BIT(FF_USE_ELEMENT),
                                     .applies = has_rastered_data,
                                     .run = run_raster_data};

static bool has_rastered_color(const ff_job *job) {
    return job->shape.rastered_color;
}

static void run_raster_color(ff_job *job) {
    ff_fill_from_numbers(job, NULL);
}

const ff_pass ff_pass_raster_color = {.phase = FF_PHASE_SAMPLE,
                                      .reads = FF_BIT(FF_USE_LIGHTS),
                                      .writes = FF_BIT(FF_USE_GBUFFER) | FF_USES_COLOR,
                                      .applies = has_rastered_color,
                                      .run = run_raster_color};
