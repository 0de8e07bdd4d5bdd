#include "renderer/cpu/draw/round.h"
#include "renderer/cpu/shade/shaders.h"

void ff_canvas_open(ff_canvas *canvas) {
    for (size_t channel = 0;
         canvas->blank && channel < (canvas->unlit ? FF_COLOR_CHANNELS : FF_UNLIT_CHANNEL);
         channel++) {
        memset(canvas->values + channel * canvas->stride, 0,
               sizeof(float) * FF_TILE_PIXELS * canvas->samples);
    }
    canvas->blank = false;
}

FF_INLINE size_t surface_index(const ff_round *round, int32_t x, int32_t y) {
    return (size_t)y * (size_t)round->solids[0].stride + (size_t)x;
}

FF_INLINE size_t canvas_index(ff_area area, int32_t x, int32_t y) {
    return (size_t)((y - area.top) * FF_TILE_WIDTH + x - area.left);
}

FF_INLINE void read_numbers(const ff_round *round, int32_t x, int32_t y,
                            ints numbers[FF_SAMPLE_RUN]) {
    FF_UNROLL for (int sample = 0; sample < FF_SAMPLE_RUN; sample++) {
        numbers[sample] = load_ints(round->solids[sample].numbers + surface_index(round, x, y));
    }
}

// Each triangle of a pixel gets one fragment, in the place of the first sample that shows it.
static bool list_four(ff_tools *tools, const ff_round *round, ff_area area, bool *any) {
    ff_fragments *list = &tools->list;
    list->count = 0;
    if (!ff_fragments_reserve(list, FF_SAMPLE_RUN * (size_t)FF_TILE_PIXELS)) {
        return false;
    }
    list->count = FF_SAMPLE_RUN * (size_t)FF_TILE_PIXELS;
    const ff_fragments to = *list;
    memset(to.numbers, 0, to.count * sizeof *to.numbers);
    *any = false;
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            ints numbers[FF_SAMPLE_RUN];
            read_numbers(round, x, y, numbers);
            FF_UNROLL for (int sample = 0; sample < FF_SAMPLE_RUN; sample++) {
                const ints own = numbers[sample];
                if (!bits_of(own != 0)) {
                    continue;
                }
                ints places = lane_numbers() + (y << FF_PLACE_BITS | x);
                floats depths = all(0);
                ints count = {0};
                FF_UNROLL for (int other = sample; other < FF_SAMPLE_RUN; other++) {
                    const ints same = numbers[other] == own;
                    places |= same & (int32_t)(1U << (FF_SAMPLES_SHIFT + other));
                    depths +=
                        only(same, load(round->solids[other].depths + surface_index(round, x, y)));
                    count -= same;
                    numbers[other] &= ~same;
                }
                const size_t at = (size_t)sample * FF_TILE_PIXELS + canvas_index(area, x, y);
                store_ints(to.numbers + at, own);
                store_ints(to.places + at, places);
                store(to.depths + at, depths / to_floats(count));
                *any = true;
            }
        }
    }
    return true;
}

// Gives the other samples of each fragment its colour.
static void spread_four(const ff_round *round, ff_area area, const ff_canvas *canvas) {
    const size_t channels = canvas->unlit ? FF_COLOR_CHANNELS : FF_UNLIT_CHANNEL;
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            ints numbers[FF_SAMPLE_RUN];
            read_numbers(round, x, y, numbers);
            float *values = canvas->values + canvas_index(area, x, y);
            for (size_t channel = 0;
                 bits_of((numbers[0] | numbers[1] | numbers[2]) != 0) && channel < channels;
                 channel++, values += canvas->stride) {
                floats own[FF_SAMPLE_RUN];
                FF_UNROLL for (size_t sample = 0; sample < FF_SAMPLE_RUN; sample++) {
                    own[sample] = load(values + sample * FF_TILE_PIXELS);
                    FF_UNROLL for (size_t earlier = 0; earlier < sample; earlier++) {
                        own[sample] =
                            choose(numbers[sample] == numbers[earlier], own[earlier], own[sample]);
                    }
                    store(values + sample * FF_TILE_PIXELS, own[sample]);
                }
            }
        }
    }
}

bool ff_shade_surfaces(ff_tools *tools, const ff_round *round, ff_area area, ff_canvas *canvas) {
    bool several = round->samples > 1;
    bool any;
    if (!(several ? list_four(tools, round, area, &any)
                  : ff_list_surfaces(tools, round->solids, area, &any))) {
        return false;
    }
    if (!any) {
        return true;
    }
    ff_canvas_open(canvas);
    ff_sample_pattern pattern = several ? ff_pattern_of_four(round->offsets, round->all_samples)
                                        : ff_pattern_of_one(round->offsets[0], 1);
    ff_shading_request request = {round->visible, round->lighting, &pattern, FF_SHADE_COLOR,
                                  .wires = round->wire_width > 0};
    bool shaded = ff_shade(tools->shader, &request, &tools->list, canvas->values, canvas->stride);
    if (several) {
        spread_four(round, area, canvas);
    }
    return shaded;
}

// What lies behind is found once a pixel, for the samples that no opaque surface covers.
static bool shade_behind(ff_tools *tools, const ff_round *round, ff_area area, ff_canvas *canvas) {
    uint32_t *lamps = ff_shader_lamps(tools->shader, round->lighting);
    if (!lamps || !ff_array_reserve(&tools->values, 5 * (size_t)FF_TILE_PIXELS)) {
        return false;
    }
    ff_canvas_open(canvas);
    float *values = tools->values.items;
    const size_t each = FF_TILE_PIXELS;
    const ff_planes light = {{values, values + each, values + 2 * each, values + 3 * each},
                             .stride = FF_TILE_WIDTH};
    const ff_planes wanted = {{values + 4 * each}, .stride = FF_TILE_WIDTH};
    const float *alphas = canvas->values + 3 * canvas->stride;
    const size_t pixels = canvas_index(area, area.left, area.bottom);
    const int32_t width = area.right - area.left;
    ff_float2 middle = {0, 0};
    for (uint32_t sample = 0; sample < round->samples; sample++) {
        middle.x += round->offsets[sample].x / (float)round->samples;
        middle.y += round->offsets[sample].y / (float)round->samples;
    }
    for (size_t at = 0; at < pixels; at += FF_LANES) {
        ints open = {0};
        for (size_t sample = 0; sample < round->samples; sample++) {
            open |= load(alphas + sample * each + at) == 0;
        }
        store(wanted.channels[0] + at,
              (floats)(open & (lane_numbers() < width - (int32_t)(at % FF_TILE_WIDTH))));
    }
    ff_shade_behind(&(ff_local_lighting){round->lighting, .tools = tools}, lamps, area, middle,
                    round->sky, &wanted, &light);
    for (size_t at = 0; at < pixels; at += FF_LANES) {
        const ints open = (ints)load(wanted.channels[0] + at);
        for (size_t sample = 0; bits_of(open) && sample < round->samples; sample++) {
            const ints own = open & (load(alphas + sample * each + at) == 0);
            FF_UNROLL for (size_t channel = 0; channel < 4; channel++) {
                float *value = canvas->values + channel * canvas->stride + sample * each + at;
                store(value, choose(own, load(light.channels[channel] + at), load(value)));
            }
        }
    }
    return true;
}

static void color_wires(const ff_round *round, ff_area area, ff_canvas *canvas) {
    ff_canvas_open(canvas);
    for (uint32_t sample = 0; sample < round->samples; sample++) {
        for (int32_t y = area.top; y < area.bottom; y++) {
            for (int32_t x = area.left; x < area.right; x++) {
                if (round->solids[sample].numbers[surface_index(round, x, y)]) {
                    ff_canvas_blend_unlit(
                        canvas, (size_t)sample * FF_TILE_PIXELS + canvas_index(area, x, y),
                        round->wire_color);
                }
            }
        }
    }
}

bool ff_shade_solids(ff_tools *tools, const ff_round *round, ff_area area, ff_canvas *canvas) {
    canvas->blank = true;
    bool behind = round->sky || (round->lighting->features & FF_GROUND);
    if ((!round->wire_color && !ff_shade_surfaces(tools, round, area, canvas)) ||
        (behind && !shade_behind(tools, round, area, canvas))) {
        return false;
    }
    if (round->wire_color) {
        color_wires(round, area, canvas);
    }
    return true;
}
