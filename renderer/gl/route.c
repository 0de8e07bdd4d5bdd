#include "renderer/gl/route.h"

#include "renderer/gl/passes/deferred.h"

enum { BATCHED_PIXELS = 256 * 256 }; // a GPU is kept busy by one shot larger than this

static void route_color(const ff_shot *shot, const ff_batches *batches, ff_gl_route *route) {
    const ff_effects *effects = shot->effects;
    route->antialias = effects->antialias;
    route->background = effects->background.kind;
    if (route->background == FF_BACKGROUND_COLOR) {
        memcpy(route->background_color, effects->background.color, sizeof route->background_color);
    }
    bool marked = batches->visualized || effects->wireframe.enabled;
    bool one_solid_layer =
        route->samples == 1 && !(batches->buckets & FF_BUCKETS_TRANSLUCENT) && !marked;
    route->shared =
        one_solid_layer && !shot->layers[FF_LAYER_NORMAL] && !shot->layers[FF_LAYER_ALBEDO];
    route->fused = one_solid_layer && !shot->layers[FF_LAYER_HDR] &&
                   route->background != FF_BACKGROUND_IMAGE &&
                   !(route->features & (FF_GLOW | FF_INK | FF_GROUND));
    route->unlit = !route->fused && (marked || (batches->features & FF_UNLIT));
    // A G-buffer pays only for lamps: suns alone are cheaper than the trip.
    route->deferred = (route->features & (FF_LAMPS | FF_OBJECT_LIGHTS)) == FF_LAMPS &&
                      !effects->wireframe.enabled && shot->stage->setup_count <= FF_GBUFFER_SETUPS;
}

// Only geometry passes can draw into layers.
static bool can_batch(const ff_gl_route *route) {
    bool geometry_only =
        route->samples == 0 || (route->fused && route->antialias == FF_ANTIALIAS_NONE &&
                                route->background != FF_BACKGROUND_ENVIRONMENT &&
                                !(route->features & (FF_LAMPS | FF_SHADOWS | FF_OCCLUSION)));
    return geometry_only && !ff_gl_route_wants(route, FF_LAYER_OUTLINE) &&
           (uint64_t)route->width * route->height <= BATCHED_PIXELS;
}

ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_shot_setup *setup,
                           const ff_batches *batches, bool layered) {
    ff_gl_route route = {.width = shot->frustum.width,
                         .height = shot->frustum.height,
                         .features = setup->features,
                         .samples = setup->samples};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        route.wanted |= shot->layers[layer] ? FF_BIT(layer) : 0;
    }
    if (route.samples) {
        route_color(shot, batches, &route);
    }
    route.batched = layered && can_batch(&route);
    return route;
}
