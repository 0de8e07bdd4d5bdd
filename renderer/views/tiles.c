#include "renderer/views/tiles.h"

#include <string.h>

#include "protocol/working_memory.h"
#include "renderer/views/reach.h"

enum {
    BYTES_A_PIXEL = 128, // of the device's images, with every effect on
    DENOISER_PIXELS = 64,
    LEAST_TILE_SIDE = 256
};

ff_tiler ff_tiler_of(ff_backend *backend, uint64_t memory_budget, uint64_t view_memory) {
    return (ff_tiler){
        backend, FF_MAX(memory_budget / BYTES_A_PIXEL, (uint64_t)LEAST_TILE_SIDE * LEAST_TILE_SIDE),
        view_memory};
}

bool ff_tiler_finish(const ff_tiler *tiler, ff_error *error) {
    return tiler->backend->finish(tiler->backend, error);
}

bool ff_next_tile(ff_rect area, int32_t side, ff_rect *tile) {
    int32_t x = tile->width ? tile->x + tile->width : area.x;
    int32_t y = tile->width ? tile->y : area.y;
    if (x == area.x + area.width) {
        x = area.x;
        y += tile->height;
    }
    *tile = (ff_rect){x, y, FF_MIN(side, area.x + area.width - x),
                      FF_MIN(side, area.y + area.height - y)};
    return tile->height > 0;
}

static bool draw(const ff_tiler *tiler, ff_shot shot, const ff_framebuffer *framebuffer,
                 ff_error *error) {
    if (!ff_backend_check_wanted(tiler->backend, error)) {
        return false;
    }
    memcpy(shot.layers, framebuffer->layers, sizeof shot.layers);
    shot.row_pixels = framebuffer->row_pixels;
    const uint32_t layers = ff_framebuffer_layers(framebuffer);
    if (!shot.effects->trace.enabled || !(layers & FF_COLOR_LAYERS) ||
        tiler->tracer == tiler->backend) {
        return tiler->backend->draw(tiler->backend, &shot, error);
    }
    ff_shot data = shot;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        (FF_BIT(layer) & FF_COLOR_LAYERS ? &data : &shot)->layers[layer] = NULL;
    }
    data.stats = NULL;
    return (!(layers & ~FF_COLOR_LAYERS) || tiler->backend->draw(tiler->backend, &data, error)) &&
           tiler->tracer->draw(tiler->tracer, &shot, error);
}

// Draws the tile with a margin for the effects, and keeps the middle.
static bool draw_tile(ff_tiler *tiler, ff_shot shot, ff_rect tile, int32_t margin,
                      const ff_framebuffer *framebuffer, ff_error *error) {
    int32_t left = FF_MAX(tile.x - margin, 0);
    int32_t top = FF_MAX(tile.y - margin, 0);
    int32_t right = FF_MIN(tile.x + tile.width + margin, (int32_t)shot.frustum.width);
    int32_t bottom = FF_MIN(tile.y + tile.height + margin, (int32_t)shot.frustum.height);
    shot.frustum = ff_frustum_part(&shot.frustum, (ff_rect){left, top, right - left, bottom - top});
    ff_framebuffer drawn;
    if (!ff_framebuffer_allocate(&drawn, ff_framebuffer_layers(framebuffer), shot.frustum.width,
                                 shot.frustum.height, &tiler->memory)) {
        return ff_fail_memory(error);
    }
    if (!draw(tiler, shot, &drawn, error) || !ff_tiler_finish(tiler, error)) {
        return false;
    }
    ff_framebuffer to = ff_framebuffer_from(framebuffer, tile.x, tile.y);
    ff_framebuffer from = ff_framebuffer_from(&drawn, tile.x - left, tile.y - top);
    ff_framebuffer_copy(&to, &from, (uint32_t)tile.width, (uint32_t)tile.height);
    return true;
}

static bool has_glass(const ff_stage *stage) {
    for (size_t at = 0; at < stage->items.count; at++) {
        if (stage->items.items[at].material->surface.transmission > 0) {
            return true;
        }
    }
    return false;
}

typedef struct {
    uint64_t most_pixels;
    bool has_overview;
} tile_plan;

// A GPU's images are not in the machine's memory. Rasterised glass shows any part of the picture,
// so its tiles join only with an overview.
static tile_plan plan_tiles(const ff_tiler *tiler, const ff_shot *shot, uint32_t layers) {
    const ff_backend_status status = tiler->backend->describe(tiler->backend);
    const bool has_color = layers & FF_COLOR_LAYERS;
    const bool is_traced = has_color && shot->effects->trace.enabled;
    const uint64_t pixels = (uint64_t)shot->frustum.width * shot->frustum.height;
    uint64_t each = ff_working_bytes_a_pixel(shot->effects, has_color);
    const bool is_light = each * pixels <= FF_MOST_WORKING_BYTES;
    const bool glass_fits = pixels <= tiler->most_pixels &&
                            ff_whole_glass_bytes(shot->effects, pixels, tiler->view_memory) > 0;
    if ((is_light && glass_fits) || (!is_traced && status.draws_later)) {
        return (tile_plan){tiler->most_pixels};
    }
    const bool shows_glass = has_color && !is_traced && has_glass(shot->stage);
    if (shows_glass ? glass_fits || strcmp(status.name, "cpu") != 0 : is_light) {
        return (tile_plan){tiler->most_pixels};
    }
    each += shows_glass ? ff_glass_bytes_a_pixel(shot->effects) : 0;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        each += layers & FF_BIT(layer) ? ff_layer_pixel_size(layer) : 0;
    }
    return (tile_plan){FF_MIN(tiler->most_pixels, FF_TILE_WORKING_BYTES / each), shows_glass};
}

static ff_frustum squeezed(ff_frustum frustum, uint32_t width, uint32_t height) {
    const double across = (double)width / frustum.width;
    const double down = (double)height / frustum.height;
    frustum.width = width;
    frustum.height = height;
    frustum.fx *= across;
    frustum.fy *= down;
    frustum.cx = (frustum.cx + 0.5) * across - 0.5;
    frustum.cy = (frustum.cy + 0.5) * down - 0.5;
    return frustum;
}

// It has one round of samples, and none of the effects that come after the glass.
static bool draw_overview(ff_tiler *tiler, ff_shot shot, ff_error *error) {
    ff_effects effects = *shot.effects;
    effects.antialias = FF_ANTIALIAS_HIGH;
    effects.bloom.enabled = effects.outline.enabled = false;
    const uint64_t pixels = FF_MIN(
        tiler->most_pixels, FF_MOST_WORKING_BYTES / (ff_working_bytes_a_pixel(&effects, true) +
                                                     ff_glass_bytes_a_pixel(&effects)));
    const ff_frustum *full = &shot.frustum;
    const double most_side = tiler->backend->describe(tiler->backend).largest_side - 1;
    const double scale = fmin(sqrt(fmin((double)pixels / full->width / full->height, 1)),
                              most_side / FF_MAX(full->width, full->height));
    const uint32_t width = (uint32_t)ceil(full->width * scale);
    const uint32_t height = (uint32_t)ceil(full->height * scale);
    shot.frustum = shot.overview->frustum = squeezed(shot.frustum, width, height);
    shot.effects = &effects;
    shot.stats = NULL;
    ff_framebuffer unused;
    if (!ff_framebuffer_allocate(&unused, FF_BIT(FF_LAYER_COLOR), width, height, &tiler->memory)) {
        return ff_fail_memory(error);
    }
    shot.overview->is_filled = draw(tiler, shot, &unused, error) && ff_tiler_finish(tiler, error);
    return shot.overview->is_filled;
}

bool ff_tiler_draw(ff_tiler *tiler, const ff_shot *shot, const ff_framebuffer *framebuffer,
                   ff_error *error) {
    const ff_frustum *frustum = &shot->frustum;
    uint32_t side = tiler->backend->describe(tiler->backend).largest_side;
    if (shot->effects->trace.enabled) {
        side = FF_MIN(side, tiler->tracer->describe(tiler->tracer).largest_side);
    }
    const tile_plan plan = plan_tiles(tiler, shot, ff_framebuffer_layers(framebuffer));
    if (FF_MAX(frustum->width, frustum->height) <= side &&
        (uint64_t)frustum->width * frustum->height <= plan.most_pixels) {
        return draw(tiler, *shot, framebuffer, error);
    }
    side = FF_MIN(side, (uint32_t)sqrt((double)plan.most_pixels)) / 8 * 8;
    uint32_t reach = ff_effects_reach(shot->effects, ff_framebuffer_layers(framebuffer)) +
                     (shot->effects->trace.enabled ? DENOISER_PIXELS : 0) +
                     (plan.has_overview ? FF_NEAR_REFRACTION_PIXELS : 0);
    uint32_t margin = FF_MIN(reach, side / 4);
    ff_shot part = *shot;
    part.whole = shot->whole.width ? shot->whole : *frustum;
    ff_rect area = {0, 0, (int32_t)frustum->width, (int32_t)frustum->height};
    ff_overview overview = {0};
    part.overview = plan.has_overview ? &overview : NULL;
    bool drawn = !part.overview || draw_overview(tiler, part, error);
    bool empty = true;
    for (ff_rect tile = {0}; drawn && ff_next_tile(area, (int32_t)(side - 2 * margin), &tile);) {
        drawn = draw_tile(tiler, part, tile, (int32_t)margin, framebuffer, error);
        empty &= shot->stats->empty;
    }
    shot->stats->empty = empty;
    ff_arena_free(&overview.arena);
    ff_buffer_free(&tiler->memory);
    return drawn;
}
