#include "renderer/gl/route.h"

#include "renderer/gl/passes/deferred.h"

enum { BATCHED_PIXELS = 4 << 20 }; // of all shots together

static void route_color(const ff_shot *shot, const ff_batches *batches, ff_gl_route *route) {
    const ff_effects *effects = shot->effects;
    route->antialias = effects->antialias;
    route->background = effects->background.kind;
    route->blur_passes = effects->bloom.enabled ? effects->bloom.amount : 0;
    route->wire_width = ff_wire_width(effects);
    route->plain_wires = effects->wireframe.enabled && effects->wireframe.color.given;
    if (route->plain_wires) {
        memcpy(route->wire_color, effects->wireframe.color.value, sizeof route->wire_color);
    }
    bool marked = batches->visualized || effects->wireframe.enabled;
    bool one_solid_layer = route->samples == 1 && !(batches->buckets & FF_BUCKETS_TRANSLUCENT) &&
                           !marked && !route->splats;
    route->shared =
        one_solid_layer && !shot->layers[FF_LAYER_NORMAL] && !shot->layers[FF_LAYER_ALBEDO];
    route->fused = one_solid_layer && !shot->layers[FF_LAYER_HDR] &&
                   route->background != FF_BACKGROUND_IMAGE &&
                   !(route->features & (FF_GLOW | FF_INK | FF_GROUND));
    if (route->fused && route->background == FF_BACKGROUND_COLOR) {
        memcpy(route->background_color, effects->background.color, sizeof route->background_color);
    }
    bool plain =
        route->background == FF_BACKGROUND_COLOR || route->background == FF_BACKGROUND_TRANSPARENT;
    if (shot->layers[FF_LAYER_COLOR] && plain && !marked && !route->splats &&
        !(route->features & FF_GROUND) && !(batches->buckets & FF_BUCKETS_TRANSLUCENT)) {
        route->witness = FF_WITNESS_DEPTH_AND_COLOR;
    }
    route->unlit = !route->fused && (marked || route->splats || (batches->features & FF_UNLIT));
    // A G-buffer pays only for lamps: suns alone are cheaper than the trip.
    route->deferred = (route->features & (FF_LAMPS | FF_OBJECT_LIGHTS)) == FF_LAMPS &&
                      !effects->wireframe.enabled && shot->stage->setup_count <= FF_GBUFFER_SETUPS;
}

ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_shot_setup *setup,
                           const ff_batches *batches) {
    ff_gl_route route = {.width = shot->frustum.width,
                         .height = shot->frustum.height,
                         .features = setup->features,
                         .samples = setup->samples,
                         .splats = setup->splats.clusters.count > 0};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        route.wanted |= shot->layers[layer] ? FF_BIT(layer) : 0;
    }
    // Splats and faint blended surfaces show without a depth.
    if ((shot->layers[FF_LAYER_DEPTH] || shot->layers[FF_LAYER_ITEM]) && !route.splats &&
        !(batches->buckets & FF_BIT(FF_BUCKET_BLENDED))) {
        route.witness = FF_WITNESS_DEPTH;
    }
    if (route.samples) {
        route_color(shot, batches, &route);
    }
    return route;
}

// The sky's patches are in one camera's space, and splats are sorted for one.
uint32_t ff_gl_route_most_shots(const ff_gl_route *route) {
    uint64_t shots = BATCHED_PIXELS / ((uint64_t)route->width * route->height);
    return (route->features & FF_SKY_OCCLUSION) || route->splats ? 1 : (uint32_t)FF_MAX(shots, 1);
}
