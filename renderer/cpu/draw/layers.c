// Lists all translucent fragments of a tile, however many lie on a pixel, and blends them in order.
#include "renderer/cpu/draw/round.h"

// Grows as the stored depth does.
static uint32_t key_of(float depth) {
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static bool list_fragments(ff_tools *tools, const ff_round *round, ff_area area,
                           ff_piece_list pieces, uint32_t sample) {
    const ff_surface_query query = {round->visible, FF_BUCKETS_TRANSLUCENT, round->offsets[sample],
                                    round->wire_width};
    ff_aim_raster(tools, &query, &round->solids[sample], area);
    tools->raster.list = &tools->list;
    for (size_t at = 0; at < pieces.count; at++) {
        ff_raster_draw(&tools->raster, pieces.items[at]);
    }
    ff_raster_flush(&tools->raster);
    // Glass may have holes, and what is wholly clear must not count as a layer.
    bool tested = (round->visible->features & FF_TRANSMISSION) && tools->list.count > 0;
    return !tools->raster.failed && (!tested || ff_keep_present(tools, &query));
}

// Sets the tools' order to the list's fragments from back to front, as far as they share pixels; of
// those at equal depth, the lowest number comes first. Counts each pixel's.
static bool order_fragments(ff_tools *tools, ff_area area, int32_t counts[FF_TILE_PIXELS],
                            int32_t *most) {
    const ff_fragments *list = &tools->list;
    ff_keyed_list *order = &tools->order;
    if (!ff_array_reserve(order, list->count)) {
        return false;
    }
    memset(counts, 0, sizeof *counts * FF_TILE_PIXELS);
    *most = 0;
    order->count = list->count;
    for (uint32_t at = 0; at < list->count; at++) {
        int32_t count = ++counts[ff_canvas_index(area, 0, list->places[at])];
        *most = FF_MAX(*most, count);
        order->items[at] = (ff_keyed){(uint32_t)list->numbers[at], at};
    }
    if (*most <= 1) {
        return true;
    }
    bool sorted = ff_sort_keyed(order);
    for (size_t at = 0; at < order->count; at++) {
        order->items[at].key = key_of(list->depths[order->items[at].index]);
    }
    return sorted && ff_sort_keyed(order);
}

// Leaves gaps in the list for the fragments of other layers.
static void keep_layer(ff_tools *tools, ff_area area, int32_t counts[FF_TILE_PIXELS],
                       int32_t layer) {
    for (size_t at = 0; at < tools->order.count; at++) {
        uint32_t index = tools->order.items[at].index;
        if (--counts[ff_canvas_index(area, 0, tools->list.places[index])] != layer) {
            tools->list.numbers[index] = 0;
        }
    }
}

static bool blend(ff_tools *tools, const ff_round *round, ff_area area, uint32_t sample,
                  ff_canvas *canvas) {
    const ff_fragments *list = &tools->list;
    size_t size = (canvas->unlit ? FF_COLOR_CHANNELS : FF_UNLIT_CHANNEL) * list->count;
    if (!ff_array_reserve(&tools->values, size)) {
        return false;
    }
    memset(tools->values.items, 0, size * sizeof(float));
    // They take the sky's shadows of the nearest of them, and no creases.
    ff_lighting lighting = *round->lighting;
    lighting.features &= ~FF_CREASES;
    lighting.openness = *round->translucent_openness;
    ff_take_lobe_rays(&lighting.view, round->first_sample + sample, round->all_samples);
    ff_sample_pattern pattern = ff_pattern_of_one(round->offsets[sample], round->all_samples);
    ff_shading_request request = {round->visible, &lighting, &pattern, FF_SHADE_COLOR,
                                  .wires = round->wire_width > 0};
    if (!ff_shade(tools->shader, &request, list, tools->values.items, list->count)) {
        return false;
    }
    ff_canvas_open(canvas);
    for (size_t at = 0; at < tools->order.count; at++) {
        uint32_t index = tools->order.items[at].index;
        if (list->numbers[index]) {
            ff_canvas_blend(canvas, ff_canvas_index(area, sample, list->places[index]),
                            tools->values.items + index, list->count);
        }
    }
    return true;
}

bool ff_blend_layers(ff_tools *tools, const ff_round *round, ff_area area, ff_piece_list pieces,
                     int32_t layer, ff_canvas *canvas, int32_t *layers) {
    for (uint32_t sample = 0; pieces.count > 0 && sample < round->samples; sample++) {
        int32_t counts[FF_TILE_PIXELS];
        int32_t most;
        if (!list_fragments(tools, round, area, pieces, sample) ||
            !order_fragments(tools, area, counts, &most)) {
            return false;
        }
        if (layer != FF_ALL_LAYERS) {
            *layers = FF_MAX(*layers, most);
            keep_layer(tools, area, counts, layer);
        }
        if (layer != FF_NO_LAYER && most > FF_MAX(layer, 0) &&
            !blend(tools, round, area, sample, canvas)) {
            return false;
        }
    }
    return true;
}

bool ff_find_layer_depths(ff_tools *tools, const ff_round *round, ff_area area,
                          ff_piece_list pieces, uint32_t sample, int32_t layer, float *own,
                          float *next) {
    int32_t counts[FF_TILE_PIXELS];
    if (pieces.count == 0) {
        return true;
    }
    if (!list_fragments(tools, round, area, pieces, sample) ||
        !order_fragments(tools, area, counts, &(int32_t){0})) {
        return false;
    }
    for (size_t at = 0; at < tools->order.count; at++) {
        const uint32_t index = tools->order.items[at].index;
        const size_t pixel = ff_canvas_index(area, 0, tools->list.places[index]);
        const float z = ff_z_of_depth(&tools->raster.camera, all(tools->list.depths[index]))[0];
        const int32_t number = --counts[pixel];
        if (number == layer) {
            own[pixel] = z;
        } else if (layer == FF_NO_LAYER || (number == layer - 1 && own[pixel] > 0)) {
            next[pixel] = FF_MAX(next[pixel], z);
        }
    }
    return true;
}
