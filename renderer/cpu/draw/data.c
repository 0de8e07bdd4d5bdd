#include "renderer/cpu/draw/data.h"

typedef struct {
    const ff_visible *visible;
    const ff_lighting *lighting;
    const ff_surfaces *surfaces;
    ff_float2 offset;
    const ff_shot *shot;
    const ff_planes *relief;
} data_pass;

// Fills four channels of the tools' canvas.
static bool shade_tile(const data_pass *pass, ff_shading_kind kind, ff_area area, ff_tools *tools) {
    bool any;
    if (!ff_array_reserve(&tools->canvas, 4 * (size_t)FF_TILE_PIXELS) ||
        !ff_list_surfaces(tools, pass->surfaces, area, &any)) {
        return false;
    }
    memset(tools->canvas.items, 0, 4 * sizeof(float) * FF_TILE_PIXELS);
    ff_sample_pattern pattern = ff_pattern_of_one(pass->offset, 1);
    ff_shading_request request = {pass->visible, pass->lighting, &pattern, kind};
    return !any ||
           ff_shade(tools->shader, &request, &tools->list, tools->canvas.items, FF_TILE_PIXELS);
}

static bool write_triples(const data_pass *pass, ff_layer layer, ff_shading_kind kind, ff_area area,
                          ff_tools *tools) {
    const ff_destination to = ff_destination_of(pass->shot, layer);
    if (!to.pixels) {
        return true;
    }
    if (!shade_tile(pass, kind, area, tools)) {
        return false;
    }
    for (int32_t y = area.top; y < area.bottom; y++) {
        const float *from = tools->canvas.items + (size_t)(y - area.top) * FF_TILE_WIDTH;
        float *pixel = (float *)to.pixels + 3 * ((size_t)y * to.row_pixels + (size_t)area.left);
        for (int32_t x = area.left; x < area.right; x++, from++, pixel += 3) {
            FF_UNROLL for (size_t channel = 0; channel < 3; channel++) {
                pixel[channel] = from[channel * FF_TILE_PIXELS];
            }
        }
    }
    return true;
}

FF_INLINE void write_words(ff_destination to, int32_t x, int32_t y, ints values, int32_t count) {
    if (to.pixels) {
        store_first((int32_t *)to.pixels + ((size_t)y * to.row_pixels + (size_t)x), values, count);
    }
}

static void write_identities(const data_pass *pass, ff_area area) {
    const ff_destination items = ff_destination_of(pass->shot, FF_LAYER_ITEM);
    const ff_destination elements = ff_destination_of(pass->shot, FF_LAYER_ELEMENT);
    const ff_surfaces from = *pass->surfaces;
    const uint32_t *item_of_first = &pass->visible->seen.items->item;
    for (int32_t y = area.top; (items.pixels || elements.pixels) && y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            ints seen;
            ints element;
            ff_identify(pass->visible,
                        load_ints(from.numbers + (size_t)y * (size_t)from.stride + x), &seen,
                        &element);
            const ints item =
                gather_ints(item_of_first, seen * (int32_t)(sizeof(ff_seen) / sizeof(uint32_t)));
            write_words(items, x, y, item + 1, area.right - x);
            write_words(elements, x, y, element, area.right - x);
        }
    }
}

static void write_depths(const data_pass *pass, ff_area area) {
    const ff_destination to = ff_destination_of(pass->shot, FF_LAYER_DEPTH);
    const ff_raster_camera camera = ff_raster_camera_of(&pass->visible->frustum, 0, 0);
    const ff_surfaces from = *pass->surfaces;
    for (int32_t y = area.top; to.pixels && y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            const floats depth = load(from.depths + (size_t)y * (size_t)from.stride + x);
            write_words(to, x, y,
                        (ints)only(depth != camera.nothing, ff_z_of_depth(&camera, depth)),
                        area.right - x);
        }
    }
}

static bool write_rows(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    write_depths(context, area);
    write_identities(context, area);
    return true;
}

static bool write_shaded(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    return write_triples(context, FF_LAYER_NORMAL, FF_SHADE_NORMAL, area, tools) &&
           write_triples(context, FF_LAYER_ALBEDO, FF_SHADE_ALBEDO, area, tools);
}

bool ff_write_data(ff_workshop *workshop, const ff_visible *visible, const ff_lighting *lighting,
                   const ff_surfaces *surfaces, const ff_shot *shot) {
    data_pass pass = {visible, lighting, surfaces, .shot = shot};
    ff_tiling tiles = ff_canvas_tiling((int32_t)shot->frustum.width, (int32_t)shot->frustum.height);
    ff_tiling rows = ff_row_tiling(tiles.width, tiles.height);
    void *const *layers = shot->layers;
    return (!(layers[FF_LAYER_DEPTH] || layers[FF_LAYER_ITEM] || layers[FF_LAYER_ELEMENT]) ||
            ff_run_tiles(workshop, &rows, write_rows, &pass)) &&
           (!(layers[FF_LAYER_NORMAL] || layers[FF_LAYER_ALBEDO]) ||
            ff_run_tiles(workshop, &tiles, write_shaded, &pass));
}

static bool find_relief(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    const data_pass *pass = context;
    if (!shade_tile(pass, FF_SHADE_RELIEF, area, tools)) {
        return false;
    }
    const ff_planes to = *pass->relief;
    for (int channel = 0; channel < 4; channel++) {
        const float *from = tools->canvas.items + (size_t)channel * FF_TILE_PIXELS;
        for (int32_t y = area.top; y < area.bottom; y++, from += FF_TILE_WIDTH) {
            for (int32_t x = area.left; x < area.right; x += FF_LANES) {
                store(ff_plane_at(&to, channel, x, y), load(from + (x - area.left)));
            }
        }
    }
    return true;
}

bool ff_find_relief(ff_workshop *workshop, const ff_visible *visible, const ff_lighting *lighting,
                    const ff_surfaces *surfaces, ff_float2 offset, ff_planes *relief) {
    ff_tiling tiling =
        ff_canvas_tiling((int32_t)visible->frustum.width, (int32_t)visible->frustum.height);
    return ff_borrow_planes(&workshop->pool, tiling.width, tiling.height, 4, relief) &&
           ff_run_tiles(workshop, &tiling, find_relief,
                        &(data_pass){visible, lighting, surfaces, offset, .relief = relief});
}

void ff_write_bytes(const ff_planes *plane, const ff_destination *to) {
    for (int32_t y = 0; y < plane->height; y++) {
        uint8_t *row = (uint8_t *)to->pixels + (size_t)y * to->row_pixels;
        for (int32_t x = 0; x < plane->width; x += FF_LANES) {
            const ints bytes = rounded(between(load(ff_plane_at(plane, 0, x, y)), 0, 1) * 255);
            for (int32_t lane = 0; lane < FF_MIN(plane->width - x, FF_LANES); lane++) {
                row[x + lane] = (uint8_t)bytes[lane];
            }
        }
    }
}

bool ff_surfaces_are_empty(const ff_surfaces *surfaces, const ff_frustum *frustum) {
    const ff_raster_camera camera = ff_raster_camera_of(frustum, 0, 0);
    // From the middle, where something is most likely.
    for (int32_t step = 0; step < camera.height; step++) {
        const float *row = surfaces->depths + (size_t)((step + camera.height / 2) % camera.height) *
                                                  (size_t)surfaces->stride;
        for (int32_t x = 0; x < camera.width; x += FF_LANES) {
            if (bits_of((load(row + x) != camera.nothing) & (lane_numbers() < camera.width - x))) {
                return false;
            }
        }
    }
    return true;
}
