#include "renderer/views/light_meter.h"

#include <float.h>
#include <stdlib.h>

#include "renderer/views/expose.h"

enum {
    LONGER_SIDE = 80,
    TRACED_SAMPLES = 16,
    LAYERS = FF_BIT(FF_LAYER_HDR) | FF_BIT(FF_LAYER_ALBEDO) | FF_BIT(FF_LAYER_ITEM)
};
static const double WHITE_LEVEL = 0.72; // that a white matte surface is brought to
static const float GLOSS = 0.04F;       // what even a black surface reflects
// The readings that count, by rank. Shadows lie below, and highlights and lamps above.
static const double LOWEST_RANK = 0.5, HIGHEST_RANK = 0.95;

static ff_sight shrunk(const ff_sight *sight) {
    ff_region picture = sight->picture;
    double scale = fmin(LONGER_SIDE / fmax(picture.width, picture.height), 1);
    ff_sight small = *sight;
    small.viewport = (ff_rect){0, 0, (int32_t)fmax(round(picture.width * scale), 1),
                               (int32_t)fmax(round(picture.height * scale), 1)};
    small.picture = (ff_region){0, 0, small.viewport.width, small.viewport.height};
    small.aperture = 0;
    double across = small.picture.width / picture.width;
    double down = small.picture.height / picture.height;
    ff_intrinsics *k = &small.lens.intrinsics;
    *k = (ff_intrinsics){k->fx * across, k->fy * down, (k->cx + 0.5 - picture.x) * across - 0.5,
                         (k->cy + 0.5 - picture.y) * down - 0.5};
    return small;
}

static ff_effects plain_effects(const ff_effects *effects) {
    ff_effects plain = *effects;
    plain.antialias = FF_ANTIALIAS_NONE;
    plain.bloom.enabled = plain.outline.enabled = plain.wireframe.enabled = false;
    plain.ground_shadow.enabled = plain.ambient_occlusion.enabled = false;
    plain.trace = (ff_trace){effects->trace.enabled, true, TRACED_SAMPLES, effects->trace.bounces};
    if (plain.background.kind != FF_BACKGROUND_ENVIRONMENT) {
        plain.background = (ff_background){FF_BACKGROUND_COLOR, {0, 0, 0, 1}};
    }
    return plain;
}

static float luminance(const float color[3]) {
    return 0.2126F * color[0] + 0.7152F * color[1] + 0.0722F * color[2];
}

static bool is_glass(const ff_material *material) {
    return material->surface.model == FF_MODEL_PBR && material->surface.transmission > 0;
}

static const ff_material *material_at(const ff_stage *stage, const ff_framebuffer *seen,
                                      size_t index) {
    uint32_t item = *(const uint32_t *)ff_framebuffer_pixel(seen, FF_LAYER_ITEM, index);
    return item ? stage->items.items[item - 1].material : NULL;
}

// What a white surface would show at a pixel; 0 if it tells nothing. Exposure leaves unlit colour
// alone. What glows, glass and the sky give light of their own, and are read only if `sources`.
static float reading_at(const ff_stage *stage, const ff_framebuffer *seen, size_t index,
                        bool sources) {
    const ff_material *material = material_at(stage, seen, index);
    if (material && material->surface.model == FF_MODEL_UNLIT) {
        return 0;
    }
    float light = luminance(ff_framebuffer_pixel(seen, FF_LAYER_HDR, index));
    if (!material || is_glass(material) ||
        (luminance(material->surface.emissive) > 0 && !material->maps[FF_MAP_EMISSIVE].texture)) {
        return sources ? light : 0;
    }
    return light / (luminance(ff_framebuffer_pixel(seen, FF_LAYER_ALBEDO, index)) + GLOSS);
}

static int compare_readings(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

// 0 if nothing is read.
static float factor_for(const ff_stage *stage, const ff_framebuffer *seen, size_t pixels,
                        bool sources) {
    float readings[LONGER_SIDE * LONGER_SIDE];
    size_t count = 0;
    for (size_t at = 0; at < pixels; at++) {
        readings[count] = reading_at(stage, seen, at, sources);
        count += isnormal(readings[count]) && readings[count] > 0;
    }
    if (count == 0) {
        return 0;
    }
    qsort(readings, count, sizeof *readings, compare_readings);
    size_t first = (size_t)(LOWEST_RANK * (double)(count - 1));
    size_t last = (size_t)(HIGHEST_RANK * (double)(count - 1));
    double stops = 0;
    for (size_t at = first; at <= last; at++) {
        stops += log2f(readings[at]);
    }
    return (float)fmin(WHITE_LEVEL / exp2(stops / (double)(last - first + 1)), FLT_MAX);
}

typedef struct {
    float by_surfaces, by_sources; // factors
    bool shows_glass;
} metering;

static bool meter_stage(ff_workspace *workspace, const ff_exposure *exposure, const ff_stage *stage,
                        metering *found, ff_error *error) {
    ff_sight sight = shrunk(exposure->sight);
    ff_effects effects = plain_effects(exposure->effects);
    ff_shot_stats stats = {0};
    ff_exposure trial = {stage, &effects, &sight, .stats = &stats};
    const uint32_t width = (uint32_t)sight.viewport.width;
    const uint32_t height = (uint32_t)sight.viewport.height;
    ff_buffer memory = {0};
    if (!ff_framebuffer_allocate(&trial.framebuffer, LAYERS, width, height, &memory)) {
        return ff_fail_memory(error);
    }
    bool drawn = ff_expose(workspace, &trial, error);
    // Also after a failure, since the back end may still hold the memory.
    drawn = ff_tiler_finish(&workspace->tiler, drawn ? error : &(ff_error){0}) && drawn;
    if (drawn) {
        const size_t pixels = (size_t)width * height;
        *found = (metering){factor_for(stage, &trial.framebuffer, pixels, false),
                            factor_for(stage, &trial.framebuffer, pixels, true)};
        for (size_t at = 0; at < pixels; at++) {
            const ff_material *material = material_at(stage, &trial.framebuffer, at);
            found->shows_glass |= material && is_glass(material);
        }
    }
    ff_buffer_free(&memory);
    return drawn;
}

// Glass shows little of the light that falls on it, so this measures it as if it were opaque.
static bool meter_glass(ff_workspace *workspace, const ff_exposure *exposure, metering *found,
                        ff_error *error) {
    const size_t count = exposure->stage->items.count;
    ff_arena arena = {0};
    ff_item *items = FF_NEW(&arena, ff_item, count);
    const ff_material *clear = NULL;
    ff_material *opaque = NULL;
    bool copied = items != NULL;
    for (size_t at = 0; copied && at < count; at++) {
        items[at] = exposure->stage->items.items[at];
        if (is_glass(items[at].material) && items[at].material != clear) {
            clear = items[at].material;
            opaque = FF_NEW(&arena, ff_material, 1);
            copied = opaque != NULL;
            if (copied) {
                *opaque = *clear;
                opaque->surface.transmission = 0;
            }
        }
        items[at].material = items[at].material == clear ? opaque : items[at].material;
    }
    const ff_stage stage = ff_stage_with(exposure->stage, items, count);
    bool metered =
        copied ? meter_stage(workspace, exposure, &stage, found, error) : ff_fail_memory(error);
    ff_arena_free(&arena);
    return metered;
}

bool ff_meter_light(ff_workspace *workspace, const ff_exposure *exposure, float *factor,
                    ff_error *error) {
    metering seen = {0};
    metering opaque = {0};
    if (!meter_stage(workspace, exposure, exposure->stage, &seen, error) ||
        (seen.by_surfaces == 0 && seen.shows_glass &&
         !meter_glass(workspace, exposure, &opaque, error))) {
        return false;
    }
    const float factors[] = {seen.by_sources, opaque.by_surfaces, seen.by_surfaces};
    *factor = 1;
    for (size_t at = 0; at < FF_COUNT(factors); at++) {
        *factor = factors[at] > 0 ? factors[at] : *factor; // the last is the surest
    }
    return true;
}
