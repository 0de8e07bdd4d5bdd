#include "renderer/gl/route.h"

#include "renderer/gl/passes/deferred.h"

enum {
    HIGH_SAMPLES = 4,
    BEST_SAMPLES = 16,
    LOBE_RAYS = 128,           // a pixel
    BATCHED_PIXELS = 256 * 256 // a GPU is kept busy by one shot larger than this
};

static bool any_batch(const ff_plan *plan, bool (*test)(const ff_plan *, const ff_batch *)) {
    for (size_t at = 0; at < plan->batches.count; at++) {
        if (test(plan, &plan->batches.items[at])) {
            return true;
        }
    }
    return false;
}

// A G-buffer pays only for lamps: suns alone are cheaper than the trip.
static void choose_gbuffer(const ff_plan *plan, const ff_shot *shot, ff_gl_route *route) {
    bool pays = route->lights.lamps && !route->lights.on_objects &&
                !shot->effects->wireframe.enabled && shot->stage->setup_count <= FF_GBUFFER_SETUPS;
    for (size_t at = 0; at < plan->batches.count; at++) {
        const ff_batch *batch = &plan->batches.items[at];
        bool taken = pays && ff_batch_is_core(plan, batch);
        route->deferred |= taken;
        route->forward |= !taken && batch->key.bucket <= FF_BUCKET_CUT;
    }
}

static void route_color(const ff_plan *plan, const ff_shot *shot, ff_gl_route *route) {
    const ff_effects *effects = shot->effects;
    route->tone_map = effects->tone_map;
    route->antialias = effects->antialias;
    route->samples = effects->antialias == FF_ANTIALIAS_BEST   ? BEST_SAMPLES
                     : effects->antialias == FF_ANTIALIAS_HIGH ? HIGH_SAMPLES
                                                               : 1;
    route->background = effects->background.kind;
    if (route->background == FF_BACKGROUND_COLOR) {
        memcpy(route->background_color, effects->background.color, sizeof route->background_color);
    }
    route->lights = ff_lights_summarise(shot->stage);

    bool casts = false;
    for (size_t at = 0; !casts && (effects->best || effects->ground_shadow.enabled) &&
                        at < shot->stage->items.count;
         at++) {
        const ff_item *item = &shot->stage->items.items[at];
        casts = item->object->cast_shadows && !ff_box_is_empty(&item->bounds);
    }
    route->sky_occlusion = effects->best && shot->stage->environment.atlas && casts;
    route->lobe_rays =
        effects->best && shot->stage->environment.panorama ? LOBE_RAYS / route->samples : 0;
    route->ground = effects->ground_shadow.enabled && casts;

    bool marked = plan->visualized || effects->wireframe.enabled;
    bool one_solid_layer =
        route->samples == 1 && !(plan->buckets & FF_BUCKETS_TRANSLUCENT) && !marked;
    route->shared =
        one_solid_layer && !shot->layers[FF_LAYER_NORMAL] && !shot->layers[FF_LAYER_ALBEDO];
    route->fused = one_solid_layer && !shot->layers[FF_LAYER_HDR] &&
                   route->background != FF_BACKGROUND_IMAGE && !effects->bloom.enabled &&
                   !effects->outline.enabled && !route->ground;
    route->unlit = !route->fused && (marked || any_batch(plan, ff_batch_is_unlit));
    choose_gbuffer(plan, shot, route);
}

// Only geometry passes can draw into layers.
static bool can_batch(const ff_effects *effects, const ff_gl_route *route) {
    bool geometry_only =
        route->samples == 0 ||
        (route->fused && route->antialias == FF_ANTIALIAS_NONE &&
         route->background != FF_BACKGROUND_ENVIRONMENT && !route->lights.lamps &&
         !route->lights.shadows && !route->sky_occlusion && !effects->ambient_occlusion.enabled);
    return geometry_only && !(route->wanted & FF_BIT(FF_LAYER_OUTLINE)) &&
           (uint64_t)route->width * route->height <= BATCHED_PIXELS;
}

ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_plan *plan, bool layered) {
    ff_gl_route route = {.width = shot->frustum.width,
                         .height = shot->frustum.height,
                         .orthographic = shot->frustum.orthographic};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        route.wanted |= shot->layers[layer] ? FF_BIT(layer) : 0;
    }
    if (shot->layers[FF_LAYER_COLOR] || shot->layers[FF_LAYER_HDR]) {
        route_color(plan, shot, &route);
    }
    route.batched = layered && can_batch(shot->effects, &route);
    return route;
}
