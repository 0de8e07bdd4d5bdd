#include "renderer/gl/sequence.h"

#include "renderer/gl/passes/accumulate.h"
#include "renderer/gl/passes/antialias.h"
#include "renderer/gl/passes/bloom.h"
#include "renderer/gl/passes/deferred.h"
#include "renderer/gl/passes/forward.h"
#include "renderer/gl/passes/ground.h"
#include "renderer/gl/passes/markings.h"
#include "renderer/gl/passes/outline.h"
#include "renderer/gl/passes/relief.h"
#include "renderer/gl/passes/resolve.h"
#include "renderer/gl/passes/sky.h"
#include "renderer/gl/passes/translucent.h"

static const uint32_t DATA_LAYERS = FF_BIT(FF_LAYER_DEPTH) | FF_BIT(FF_LAYER_ITEM) |
                                    FF_BIT(FF_LAYER_ELEMENT) | FF_BIT(FF_LAYER_NORMAL) |
                                    FF_BIT(FF_LAYER_ALBEDO);

static const uint32_t TONE_MAPS = FF_TONE_MAP_NEUTRAL | FF_TONE_MAP_ACES | FF_TONE_MAP_EXPONENTIAL;

// What every sample of the colour is drawn from.
typedef struct {
    ff_gl_draw_list *visible;
    ff_gl_style style;
    ff_gl_lighting solid, translucent;
    ff_image contact;
    const ff_gl_splats *splats; // or NULL
} color_sources;

static const ff_gl_splats *splats_of(const ff_gl_shots *shots, const ff_gl_inputs *inputs) {
    return shots->route.splats ? &inputs->splats : NULL;
}

static ff_image borrow_if(const ff_gl_viewport *viewport, bool wanted, GLenum format) {
    return wanted ? ff_gl_borrow(viewport, format) : (ff_image){0};
}

// Translucent surfaces all take the occlusion of the nearest.
static void find_occlusion(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                           const ff_gl_sky_maps *sky_maps, color_sources *sources) {
    uint32_t features = shots->route.features;
    ff_gl_occlusion *solid = &sources->solid.occlusion;
    solid->relief = ff_gl_borrow_relief(viewport);
    if ((features & FF_GROUND) && (features & FF_SKY_OCCLUSION)) {
        ff_gl_draw_ground_relief(viewport, solid->relief);
    }
    ff_gl_draw_relief(viewport, sources->visible, FF_BUCKETS_OPAQUE, NULL, solid->relief);
    if (features & FF_SKY_OCCLUSION) {
        ff_gl_occlude_sky(viewport, sky_maps, &shots->environment, features, solid);
    }
    if (features & FF_CREASES) {
        ff_gl_occlude_creases(viewport, solid);
    }
    if ((features & FF_SKY_OCCLUSION) &&
        (sources->visible->scene->batches->buckets & FF_BUCKETS_TRANSLUCENT)) {
        ff_gl_occlusion *nearest = &sources->translucent.occlusion;
        nearest->relief = ff_gl_borrow_relief(viewport);
        ff_gl_draw_relief(viewport, sources->visible, FF_BUCKETS_TRANSLUCENT, NULL,
                          nearest->relief);
        ff_gl_occlude_sky(viewport, sky_maps, &shots->environment, features, nearest);
    }
}

static color_sources find_sources(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                                  ff_gl_inputs *inputs) {
    const ff_gl_route *route = &shots->route;
    ff_gl_lighting lighting = {.environment = &shots->environment, .features = route->features};
    // Each sample stands for a part of the pixel, so it takes finer mip levels.
    color_sources sources = {.visible = &inputs->visible,
                             .style = {(uint8_t)(log2(route->samples) / 2), route->wire_width},
                             .solid = lighting,
                             .translucent = lighting,
                             .contact = inputs->contact.image,
                             .splats = splats_of(shots, inputs)};
    if (route->features & FF_OCCLUSION) {
        find_occlusion(viewport, shots, &inputs->sky_maps, &sources);
    }
    return sources;
}

static void move_within_pixel(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                              uint32_t sample, ff_gl_inputs *inputs) {
    ff_float2 offset = ff_sample_offset(sample, shots->route.samples);
    for (uint32_t shot = 0; shot < shots->count; shot++) {
        ff_frustum moved = shots->projections[shot].frustum;
        moved.cx -= offset.x;
        moved.cy -= offset.y;
        ff_view_block_project(&inputs->views[shot], viewport, &moved);
        ff_take_lobe_rays(&inputs->views[shot].record, sample, shots->route.samples);
    }
    ff_gl_bind_views(viewport->gl, &inputs->view_buffer, inputs->views, shots->count);
}

static void draw_sample(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                        const color_sources *sources, ff_gl_color *color) {
    const ff_gl_route *route = &shots->route;
    ff_gl_draw_list *visible = sources->visible;
    const ff_batches *batches = visible->scene->batches;
    bool shaded = !route->plain_wires;
    ff_gl_clear_color(viewport, color, route->background_color);
    if (route->deferred) {
        ff_gl_draw_deferred(viewport, visible, sources->style, &sources->solid, color);
    }
    if (shaded) {
        ff_gl_draw_forward(viewport, visible, sources->style, route->deferred, &sources->solid,
                           color);
    }
    if (route->background == FF_BACKGROUND_ENVIRONMENT) {
        ff_gl_draw_sky(viewport, &shots->environment, route->features, color);
    }
    if (route->features & FF_GROUND) {
        ff_gl_draw_ground(viewport, sources->contact, &sources->solid, color);
    }
    if (!shaded) {
        ff_gl_draw_wireframe(viewport, visible, sources->style.wires, route->wire_color, color);
    }
    if (shaded && (batches->buckets & FF_BUCKETS_TRANSLUCENT)) {
        ff_gl_draw_translucent(viewport, visible, sources->style, &sources->translucent,
                               sources->splats, shots->background, color);
    } else {
        ff_gl_lay_splats(viewport, sources->splats, (ff_image){0}, color->depth, color);
    }
    if (batches->visualized) {
        ff_gl_draw_visualized(viewport, visible, color);
    }
}

// Leaves the mean of the samples in `color`, and returns what is to join it.
static ff_gl_extras draw_samples(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                                 ff_gl_inputs *inputs, ff_gl_color *color) {
    const ff_gl_route *route = &shots->route;
    bool bloom = route->features & FF_GLOW;
    bool picture = ff_gl_route_wants(route, FF_LAYER_COLOR);
    color_sources sources = find_sources(viewport, shots, inputs);
    ff_gl_extras extras = {.background = shots->background,
                           .ink =
                               borrow_if(viewport, picture && (route->features & FF_INK), GL_R16F)};
    bool several = route->samples > 1;
    ff_gl_means means = {.lit = color->lit, .unlit = color->unlit};
    if (several) {
        bool linear = bloom || ff_gl_route_wants(route, FF_LAYER_HDR);
        means = ff_gl_start_means(viewport, color, route->samples, linear, picture && !bloom);
    }
    for (uint32_t sample = 0; sample < route->samples && ff_gl_goes_on(viewport->gl); sample++) {
        if (several) {
            move_within_pixel(viewport, shots, sample, inputs);
        }
        draw_sample(viewport, shots, &sources, color);
        if (extras.ink.texture) {
            ff_gl_draw_ink(viewport, sources.visible, sources.splats, sample, route->samples,
                           extras.ink);
        }
        if (several) {
            ff_gl_accumulate(viewport->gl, color, sample, &means);
        }
    }
    color->lit = means.lit;
    color->unlit = means.unlit;
    extras.mapped = means.mapped;
    return extras;
}

static void draw_color(const ff_gl_viewport *viewport, const ff_gl_shots *shots,
                       ff_gl_inputs *inputs, ff_image results[FF_LAYER_COUNT]) {
    const ff_gl_route *route = &shots->route;
    ff_gl_color color = {.fused = route->fused, .tone_map = route->features & TONE_MAPS};
    color.lit = ff_gl_borrow(viewport, route->fused ? GL_RGBA8 : GL_RGBA16F);
    color.unlit = borrow_if(viewport, route->unlit, GL_RGBA16F);
    if (route->shared) {
        color.ids = (ff_gl_ids){results[FF_LAYER_ITEM], results[FF_LAYER_ELEMENT]};
    }
    ff_gl_extras extras = draw_samples(viewport, shots, inputs, &color);
    if (!results[FF_LAYER_DEPTH].texture) {
        results[FF_LAYER_DEPTH] = color.depth;
    }
    if (route->features & FF_GLOW) {
        extras.glow = ff_gl_draw_glow(viewport, &color, route->blur_passes);
    }
    if (ff_gl_route_wants(route, FF_LAYER_HDR)) {
        results[FF_LAYER_HDR] = ff_gl_borrow(viewport, GL_RGBA32F);
        ff_gl_resolve_radiance(viewport->gl, &color, &extras, results[FF_LAYER_HDR]);
    }
    if (ff_gl_route_wants(route, FF_LAYER_COLOR)) {
        ff_image picture =
            route->fused ? color.lit : ff_gl_resolve_picture(viewport, &color, &extras);
        results[FF_LAYER_COLOR] = picture;
        if (route->antialias == FF_ANTIALIAS_FAST) {
            results[FF_LAYER_COLOR] = ff_gl_smooth_edges(viewport, picture);
            ff_gl_keep_splats_sharp(viewport, splats_of(shots, inputs), color.depth, picture,
                                    results[FF_LAYER_COLOR]);
        }
    }
}

void ff_gl_run_passes(ff_gl *gl, const ff_gl_shots *shots, ff_gl_inputs *inputs,
                      ff_image results[FF_LAYER_COUNT]) {
    static const GLenum formats[FF_LAYER_COUNT] = {[FF_LAYER_ITEM] = GL_R32UI,
                                                   [FF_LAYER_ELEMENT] = GL_R32UI,
                                                   [FF_LAYER_NORMAL] = GL_RGBA32F,
                                                   [FF_LAYER_ALBEDO] = GL_RGBA32F,
                                                   [FF_LAYER_OUTLINE] = GL_R8};
    const ff_gl_route *route = &shots->route;
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, shots->projections);
    ff_gl_viewport_hold(&viewport, shots->count, shots->most);
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        results[layer] =
            borrow_if(&viewport, formats[layer] && ff_gl_route_wants(route, layer), formats[layer]);
    }
    if (!route->shared && (route->wanted & DATA_LAYERS)) {
        ff_gl_ids ids = {results[FF_LAYER_ITEM], results[FF_LAYER_ELEMENT]};
        results[FF_LAYER_DEPTH] = ff_gl_draw_data(
            &viewport, &inputs->visible, &ids, results[FF_LAYER_NORMAL], results[FF_LAYER_ALBEDO]);
        ff_gl_write_splat_data(&viewport, splats_of(shots, inputs), false);
    }
    if (ff_gl_route_wants(route, FF_LAYER_OUTLINE)) {
        ff_gl_draw_ink(&viewport, &inputs->visible, splats_of(shots, inputs), 0, 1,
                       results[FF_LAYER_OUTLINE]);
    }
    if (route->samples) {
        draw_color(&viewport, shots, inputs, results);
    }
}
