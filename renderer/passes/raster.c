#include "renderer/passes/raster.h"

#include "renderer/passes/sequence.h"
#include "renderer/passes/shape.h"

#define NUMBERED_USES                                                                              \
    (FF_BIT(FF_USE_ITEM) | FF_BIT(FF_USE_ELEMENT) | FF_BIT(FF_USE_NORMAL) | FF_BIT(FF_USE_ALBEDO))

static const ff_raster *draw(ff_job *job, uint8_t sharpen, bool numbered) {
    ff_raster *raster = &job->context->raster;
    if (!job->rastered) {
        ff_raster_query query = {job->stage, &job->context->plan, &job->projection, sharpen,
                                 numbered};
        job->rastered = ff_gl_require(job->gl, ff_raster_draw(raster, &query));
        job->triangles += raster->triangles;
        if (job->rastered && !job->covered && !(job->shape.wanted & FF_BIT(FF_USE_DATA_DEPTH))) {
            job->covered = !ff_raster_is_empty(raster);
        }
    }
    return raster;
}

const ff_raster *ff_job_raster(ff_job *job) {
    return draw(job, ff_job_sharpen(job), true);
}

static bool has_rastered_data(const ff_job *job) {
    return job->shape.rastered_data;
}

static void run_raster_data(ff_job *job) {
    bool shared = job->shape.rastered_color && job->shape.samples == 1;
    const ff_raster *raster = draw(job, 0, shared || (job->shape.wanted & NUMBERED_USES));
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT && !job->gl->failed; layer++) {
        const ff_destination *to = &job->destinations[layer];
        uint32_t use = FF_BIT(ff_use_of_layer(layer));
        if (!(use & job->shape.wanted & ff_pass_raster_data.writes)) {
            continue;
        }
        if (layer == FF_LAYER_DEPTH) {
            ff_deliver_depths(raster->map.depths.items, raster->map.stride, job->shape.width,
                              job->shape.height, to);
        } else if (layer == FF_LAYER_ITEM || layer == FF_LAYER_ELEMENT) {
            ff_raster_identify(raster, layer == FF_LAYER_ELEMENT, to->pixels, to->row_pixels);
        } else {
            ff_fill_layer(job, layer);
        }
        job->delivered |= use;
    }
}

const ff_pass ff_pass_raster_data = {.phase = FF_PHASE_BEFORE,
                                     .writes = FF_BIT(FF_USE_DATA_DEPTH) | NUMBERED_USES,
                                     .applies = has_rastered_data,
                                     .run = run_raster_data};

static bool has_rastered_color(const ff_job *job) {
    return job->shape.rastered_color;
}

static void run_raster_color(ff_job *job) {
    ff_job_raster(job);
    ff_fill_color(job, NULL);
}

const ff_pass ff_pass_raster_color = {.phase = FF_PHASE_SAMPLE,
                                      .reads = FF_BIT(FF_USE_LIGHTS),
                                      .writes = FF_BIT(FF_USE_GBUFFER) | FF_USES_COLOR,
                                      .applies = has_rastered_color,
                                      .run = run_raster_color};
