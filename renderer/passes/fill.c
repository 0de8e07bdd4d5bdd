#include "renderer/passes/fill.h"

#include <limits.h>
#include <stdlib.h>

#include "renderer/passes/sequence.h"
#include "renderer/passes/shape.h"

static ff_lighting lighting_of(ff_job *job) {
    const ff_view_block *view = ff_job_view(job);
    return (ff_lighting){.sun_count = job->shape.lights.suns,
                         .lamp_count = job->shape.lights.lamps,
                         .sun_directions = view->sun_direction,
                         .sun_colors = view->sun_color,
                         .lamps = job->context->lights.lamps.items,
                         .ambient = view->ambient,
                         .atlas = job->environment.atlas,
                         .to_environment = view->to_environment,
                         .exposure = job->effects.exposure,
                         .pixels = !job->shape.fused                        ? FF_PIXELS_RADIANCE
                                   : job->shape.tone_map == FF_TONE_NEUTRAL ? FF_PIXELS_NEUTRAL
                                                                            : FF_PIXELS_PLAIN};
}

// The image that is filled, and how its pixels are sent.
typedef struct {
    ff_use use;
    GLenum format, type;
    size_t words;
} upload;

static upload upload_of(const ff_job_shape *shape) {
    if (shape->gbuffer == FF_GBUFFER_FILLED) {
        return (upload){FF_USE_GBUFFER, GL_RGBA_INTEGER, GL_UNSIGNED_INT, FF_GBUFFER_WORDS};
    }
    return shape->fused ? (upload){FF_USE_PICTURE, GL_RGBA, GL_UNSIGNED_BYTE, 1}
                        : (upload){FF_USE_LIT, GL_RGBA, GL_HALF_FLOAT, 2};
}

// A strip at a time, which stays in the processor's cache. Without `sent`, the target is the whole
// picture; with it, the target's pixels are the strip's.
static void fill_strips(ff_job *job, const ff_image *numbers, uint8_t sharpen,
                        ff_fill_target target, const upload *sent) {
    ff_context *context = job->context;
    ff_gbuffer_strip *strip = &context->strip;
    const ff_raster *raster = &context->raster;
    const uint32_t width = job->shape.width;
    const ff_gbuffer_source source = {&context->plan,
                                      numbers ? &context->visible.list : &raster->list,
                                      &job->projection.frustum, sharpen};
    size_t pixels = (size_t)width * FF_STRIP_ROWS;
    if (job->gl->failed ||
        !ff_gl_require(job->gl, ff_gbuffer_start(&strip->filler, &source) &&
                                    ff_array_reserve(&strip->numbers, pixels) &&
                                    ff_array_reserve(&strip->texels, FF_GBUFFER_WORDS * pixels))) {
        return;
    }
    if (sent) {
        target.pixels = strip->texels.items;
        target.row_pixels = width;
    }
    for (uint32_t top = 0; top < job->shape.height; top += FF_STRIP_ROWS) {
        uint32_t rows = FF_MIN(job->shape.height - top, (uint32_t)FF_STRIP_ROWS);
        if (numbers) {
            glGetTextureSubImage(numbers->texture, 0, 0, (GLint)top, 0, (GLsizei)width,
                                 (GLsizei)rows, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, INT_MAX,
                                 strip->numbers.items);
            ff_gbuffer_fill(strip->filler, top, rows, strip->numbers.items, width, &target);
        } else {
            ff_gbuffer_fill(strip->filler, top, rows,
                            raster->numbers.items + (size_t)top * raster->map.stride,
                            raster->map.stride, &target);
        }
        if (sent) {
            glTextureSubImage2D(ff_job_image(job, sent->use).texture, 0, 0, (GLint)top,
                                (GLsizei)width, (GLsizei)rows, sent->format, sent->type,
                                target.pixels);
        } else if (top + rows < job->shape.height) {
            target.pixels = ff_fill_pixel(&target, 0, rows);
        }
    }
}

static void aim_at_layer(ff_job *job, ff_layer layer, ff_fill_target *target) {
    target->pixels = job->destinations[layer].pixels;
    target->row_pixels = job->destinations[layer].row_pixels;
    job->delivered |= FF_BIT(ff_use_of_layer(layer));
}

void ff_fill_color(ff_job *job, const ff_image *numbers) {
    const upload sent = upload_of(&job->shape);
    const ff_lighting lighting = lighting_of(job);
    ff_fill_target target = {.kind = sent.use == FF_USE_GBUFFER ? FF_FILL_GBUFFER : FF_FILL_LIT,
                             .lighting = &lighting,
                             .words = sent.words};
    if (sent.use == FF_USE_PICTURE) {
        ff_job_background_bytes(job, (uint8_t *)target.empty);
    }
    if (job->shape.direct) {
        aim_at_layer(job, FF_LAYER_COLOR, &target);
    }
    fill_strips(job, numbers, ff_job_sharpen(job), target, job->shape.direct ? NULL : &sent);
}

void ff_fill_layer(ff_job *job, ff_layer layer) {
    const ff_view_block *view = ff_job_view(job);
    ff_fill_target target = {.kind = layer == FF_LAYER_NORMAL ? FF_FILL_NORMAL : FF_FILL_ALBEDO,
                             .to_world = view->to_world,
                             .words = 3};
    aim_at_layer(job, layer, &target);
    fill_strips(job, NULL, 0, target, NULL);
}

void ff_gbuffer_strip_free(ff_gbuffer_strip *strip) {
    ff_gbuffer_destroy(&strip->filler);
    free(strip->numbers.items);
    free(strip->texels.items);
}
