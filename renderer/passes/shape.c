#include "renderer/passes/shape.h"

#include "renderer/cull/lanes.h"

enum {
    HIGH_SAMPLES = 4,
    BEST_SAMPLES = 16,
    LOBE_RAYS = 128,            // a pixel
    BATCHED_PIXELS = 256 * 256, // a GPU is kept busy by one shot larger than this
    SIMD_TRIANGLES = 512        // with fewer, llvmpipe wastes little
};

ff_use ff_use_of_layer(ff_layer layer) {
    static const ff_use uses[FF_LAYER_COUNT] = {
        [FF_LAYER_COLOR] = FF_USE_PICTURE,    [FF_LAYER_HDR] = FF_USE_RADIANCE,
        [FF_LAYER_DEPTH] = FF_USE_DATA_DEPTH, [FF_LAYER_ITEM] = FF_USE_ITEM,
        [FF_LAYER_ELEMENT] = FF_USE_ELEMENT,  [FF_LAYER_NORMAL] = FF_USE_NORMAL,
        [FF_LAYER_ALBEDO] = FF_USE_ALBEDO,    [FF_LAYER_OUTLINE] = FF_USE_INK};
    return uses[layer];
}

static bool any_batch(const ff_plan *plan, bool (*test)(const ff_plan *, const ff_batch *)) {
    for (size_t at = 0; at < plan->batches.count; at++) {
        if (test(plan, &plan->batches.items[at])) {
            return true;
        }
    }
    return false;
}

static bool uses_simd(const ff_context *context) {
    return context->fills && ff_has_lanes() && context->plan.triangles >= SIMD_TRIANGLES &&
           context->plan.triangles < UINT32_MAX;
}

// What renderer/simd/lighting.h leaves to the device.
static bool needs_device_lighting(const ff_shot *shot, const ff_job_shape *shape) {
    bool plain_curve = shape->tone_map == FF_TONE_NEUTRAL || shape->tone_map == FF_TONE_NONE;
    return shape->orthographic || shape->lights.shadows || shape->sky_occlusion ||
           shape->lobe_rays || shot->effects->ambient_occlusion.enabled ||
           shot->stage->environment.rgbp || (shape->fused && !plain_curve);
}

// A G-buffer that the device draws pays only for lamps: suns alone are cheaper than the trip.
static void choose_gbuffer(const ff_context *context, const ff_shot *shot, ff_job_shape *shape) {
    const ff_plan *plan = &context->plan;
    ff_gbuffer_way way = shape->lights.lamps ? FF_GBUFFER_DRAWN : FF_GBUFFER_NONE;
    if (uses_simd(context)) {
        way = needs_device_lighting(shot, shape) ? FF_GBUFFER_FILLED : FF_GBUFFER_LIT;
    }
    if (shape->lights.on_objects || shot->effects->wireframe.enabled ||
        shot->stage->setup_count > FF_GBUFFER_SETUPS) {
        way = FF_GBUFFER_NONE;
    }
    for (size_t at = 0; at < plan->batches.count; at++) {
        const ff_batch *batch = &plan->batches.items[at];
        bool taken = ff_gbuffer_takes(way, plan, batch);
        shape->gbuffer = taken ? way : shape->gbuffer;
        shape->forward |= !taken && batch->key.bucket <= FF_BUCKET_CUT;
    }
}

static void shape_color(const ff_context *context, const ff_shot *shot, ff_job_shape *shape) {
    const ff_effects *effects = shot->effects;
    const ff_plan *plan = &context->plan;
    shape->tone_map = effects->tone_map;
    shape->antialias = effects->antialias;
    shape->samples = effects->antialias == FF_ANTIALIAS_BEST   ? BEST_SAMPLES
                     : effects->antialias == FF_ANTIALIAS_HIGH ? HIGH_SAMPLES
                                                               : 1;
    shape->background = effects->background.kind;
    if (shape->background == FF_BACKGROUND_COLOR) {
        memcpy(shape->background_color, effects->background.color, sizeof shape->background_color);
    }
    shape->lights = ff_lights_summarise(shot->stage);

    bool casts = false;
    for (size_t at = 0; !casts && (effects->best || effects->ground_shadow.enabled) &&
                        at < shot->stage->items.count;
         at++) {
        const ff_item *item = &shot->stage->items.items[at];
        casts = item->object->cast_shadows && !ff_box_is_empty(&item->bounds);
    }
    shape->sky_occlusion = effects->best && shot->stage->environment.atlas && casts;
    shape->lobe_rays =
        effects->best && shot->stage->environment.panorama ? LOBE_RAYS / shape->samples : 0;
    shape->ground = effects->ground_shadow.enabled && casts;

    bool marked = plan->visualized || effects->wireframe.enabled;
    bool one_solid_layer =
        shape->samples == 1 && !(plan->buckets & FF_BUCKETS_TRANSLUCENT) && !marked;
    shape->shared =
        one_solid_layer && !shot->layers[FF_LAYER_NORMAL] && !shot->layers[FF_LAYER_ALBEDO];
    shape->fused = one_solid_layer && !shot->layers[FF_LAYER_HDR] &&
                   shape->background != FF_BACKGROUND_IMAGE && !effects->bloom.enabled &&
                   !effects->outline.enabled && !shape->ground;
    shape->unlit = !shape->fused && (marked || any_batch(plan, ff_batch_is_unlit));
    choose_gbuffer(context, shot, shape);
}

// The scene and the projection alone choose the rasteriser of the data outputs, so that none of
// them changes with what else is asked for.
static void choose_raster(const ff_context *context, const ff_shot *shot, ff_job_shape *shape) {
    if (!uses_simd(context) || !ff_raster_can_draw(&context->plan) ||
        !ff_depth_map_suits(&shot->frustum)) {
        return;
    }
    shape->shared = false;
    shape->rastered_data = true;
    shape->rastered_color =
        shape->gbuffer >= FF_GBUFFER_FILLED && !shape->forward && !context->plan.visualized;
    shape->direct = shape->rastered_color && shape->gbuffer == FF_GBUFFER_LIT && shape->fused &&
                    shape->antialias == FF_ANTIALIAS_NONE &&
                    shape->background != FF_BACKGROUND_ENVIRONMENT;
}

// Only geometry passes can draw into layers.
static bool can_batch(const ff_context *context, const ff_effects *effects,
                      const ff_job_shape *shape) {
    bool geometry_only =
        shape->samples == 0 ||
        (shape->fused && shape->antialias == FF_ANTIALIAS_NONE &&
         shape->background != FF_BACKGROUND_ENVIRONMENT && !shape->lights.lamps &&
         !shape->lights.shadows && !shape->sky_occlusion && !effects->ambient_occlusion.enabled);
    return context->layered && geometry_only && !(shape->wanted & FF_BIT(FF_USE_INK)) &&
           (uint64_t)shape->width * shape->height <= BATCHED_PIXELS;
}

ff_job_shape ff_shape_of(const ff_context *context, const ff_shot *shot) {
    ff_job_shape shape = {.width = shot->frustum.width,
                          .height = shot->frustum.height,
                          .orthographic = shot->frustum.orthographic};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        shape.wanted |= shot->layers[layer] ? FF_BIT(ff_use_of_layer(layer)) : 0;
    }
    if (shot->layers[FF_LAYER_COLOR] || shot->layers[FF_LAYER_HDR]) {
        shape_color(context, shot, &shape);
    }
    choose_raster(context, shot, &shape);
    shape.batched = can_batch(context, shot->effects, &shape);
    return shape;
}
