#include "renderer/views/tiles.h"

#include <string.h>

#include "protocol/working_memory.h"
#include "renderer/views/reach.h"

enum {
    BYTES_A_PIXEL = 128, // of the device's images, with every effect on
    DENOISER_PIXELS = 64,
    LEAST_TILE_SIDE = 256
};

ff_tiler ff_tiler_of(ff_backend *backend, uint64_t memory_budget) {
    return (ff_tiler){backend, FF_MAX(memory_budget / BYTES_A_PIXEL,
                                      (uint64_t)LEAST_TILE_SIDE * LEAST_TILE_SIDE)};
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

// A GPU's images are not in the machine's memory. Rasterised glass shows any part of the picture,
// so tiles would not join behind it.
static uint64_t most_pixels(const ff_tiler *tiler, const ff_shot *shot, uint32_t layers) {
    const bool has_color = layers & FF_COLOR_LAYERS;
    const bool is_traced = has_color && shot->effects->trace.enabled;
    uint64_t each = ff_working_bytes_a_pixel(shot->effects, has_color);
    if (each * shot->frustum.width * shot->frustum.height <= FF_MOST_WORKING_BYTES ||
        (!is_traced && (tiler->backend->describe(tiler->backend).draws_later ||
                        (has_color && has_glass(shot->stage))))) {
        return tiler->most_pixels;
    }
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        each += layers & FF_BIT(layer) ? ff_layer_pixel_size(layer) : 0;
    }
    return FF_MIN(tiler->most_pixels, FF_TILE_WORKING_BYTES / each);
}

bool ff_tiler_draw(ff_tiler *tiler, const ff_shot *shot, const ff_framebuffer *framebuffer,
                   ff_error *error) {
    const ff_frustum *frustum = &shot->frustum;
    uint32_t side = tiler->backend->describe(tiler->backend).largest_side;
    if (shot->effects->trace.enabled) {
        side = FF_MIN(side, tiler->tracer->describe(tiler->tracer).largest_side);
    }
    const uint64_t pixels = most_pixels(tiler, shot, ff_framebuffer_layers(framebuffer));
    if (FF_MAX(frustum->width, frustum->height) <= side &&
        (uint64_t)frustum->width * frustum->height <= pixels) {
        return draw(tiler, *shot, framebuffer, error);
    }
    side = FF_MIN(side, (uint32_t)sqrt((double)pixels)) / 8 * 8;
    uint32_t reach = ff_effects_reach(shot->effects, ff_framebuffer_layers(framebuffer)) +
                     (shot->effects->trace.enabled ? DENOISER_PIXELS : 0);
    uint32_t margin = FF_MIN(reach, side / 4);
    ff_shot part = *shot;
    part.whole = shot->whole.width ? shot->whole : *frustum;
    ff_rect area = {0, 0, (int32_t)frustum->width, (int32_t)frustum->height};
    bool drawn = true;
    bool empty = true;
    for (ff_rect tile = {0}; drawn && ff_next_tile(area, (int32_t)(side - 2 * margin), &tile);) {
        drawn = draw_tile(tiler, part, tile, (int32_t)margin, framebuffer, error);
        empty &= shot->stats->empty;
    }
    shot->stats->empty = empty;
    ff_buffer_free(&tiler->memory);
    return drawn;
}
