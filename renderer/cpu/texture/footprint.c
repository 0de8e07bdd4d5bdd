// Finds the texels that a sample reads, and their weights.
#include "renderer/cpu/texture/sampler.h"

#include <assert.h>

#include "protocol/pack.h"

_Static_assert(FF_COUNT(((ff_texture_layout *)0)->starts) == FF_MAX_LEVELS,
               "a start for each level");

void ff_sampler_start(ff_sampler *sampler, const ff_texture *texture, const ff_sampling *sampling) {
    assert(texture->in_strips == (texture->format != FF_TEXELS_RGBA16F));
    uint32_t levels = sampling->mips == FF_MIPS_NONE ? 1 : texture->level_count;
    *sampler = (ff_sampler){texture->levels[0],
                            texture->format == FF_TEXELS_SRGBA8,
                            {(int32_t)texture->width, (int32_t)texture->height, (int32_t)levels - 1,
                             texture->format == FF_TEXELS_RGBA16F, .sampling = *sampling}};
    for (uint32_t level = 1; level < levels; level++) {
        intptr_t bytes = (intptr_t)texture->levels[level] - (intptr_t)texture->levels[0];
        sampler->layout.starts[level] = (int32_t)(sampler->layout.halves ? bytes / 8 : bytes / 4);
    }
}

// Into 0 to 1; there, mirroring and clamping are the same.
FF_INLINE floats wrapped(floats value, uint8_t wrap) {
    if (wrap == FF_WRAP_REPEAT) {
        value -= floored(value);
    } else if (wrap == FF_WRAP_MIRROR) {
        value = magnitude(value - 2 * floored(value * 0.5F + 0.5F));
    }
    return between(value, 0, 1);
}

// The first of the two texels on either side along one axis; the one after the last is the first
// again. Returns the share of the second.
FF_INLINE floats straddle(floats place, ints side, uint8_t wrap, floats *first) {
    const floats size = to_floats(side);
    place = place * size - 0.5F;
    if (wrap != FF_WRAP_REPEAT) {
        place = least(most(place, all(0)), size - 1);
    }
    const floats low = floored(place);
    *first = low + only(low < 0, size);
    return place - low;
}

// `weight` is a whole number.
FF_INLINE void find_level(const ff_texture_layout *layout, const floats place[2], ints level,
                          const ints *nearest, floats weight, ff_level_footprint *out) {
    const ints width = highest(layout->width >> level, all_ints(1));
    const ints height = highest(layout->height >> level, all_ints(1));
    const ints start = look_up(layout->starts, level);
    floats column;
    floats row;
    floats right = straddle(place[0], width, layout->sampling.wrap[0], &column);
    floats lower = straddle(place[1], height, layout->sampling.wrap[1], &row);
    if (nearest) {
        right = choose(*nearest, only(right >= 0.5F, all(1)), right);
        lower = choose(*nearest, only(lower >= 0.5F, all(1)), lower);
    }
    const floats lower_weight = floored(weight * lower + 0.5F);
    FF_UNROLL for (int at = 0; at < 2; at++) {
        const floats both = at ? lower_weight : weight - lower_weight;
        const ints second = rounded(both * right);
        out->weights[at] = (short_pairs)(rounded(both) - second + shifted_left(second, 16));
    }
    if (layout->halves) {
        const ints x = truncated(column);
        const ints y = truncated(row);
        store_ints(out->first.at, start + x + y * width);
        out->right = 1 - (width & (x + 1 == width));
        out->down = width * (1 - (height & (y + 1 == height)));
        return;
    }
    // As ff_place_in_strips.
    const ints strip = truncated((column + 0.5F) * (1.0F / FF_STRIP_STEP));
    store_ints(out->first.at, start + strip * (height * (int32_t)FF_STRIP_ROW + 1) +
                                  truncated(row * (float)FF_STRIP_ROW + column));
}

FF_INLINE void find_footprint(const ff_texture_layout *layout, const floats place[3],
                              ff_footprint *footprint) {
    const ff_sampling *sampling = &layout->sampling;
    floats level = place[2] - (float)sampling->sharpen;
    const ints lanes_nearest =
        choose_ints(level > 0, all_ints(-(sampling->minify == FF_FILTER_NEAREST)),
                    all_ints(-(sampling->magnify == FF_FILTER_NEAREST)));
    const ints *nearest =
        sampling->minify == FF_FILTER_NEAREST || sampling->magnify == FF_FILTER_NEAREST
            ? &lanes_nearest
            : NULL;
    level = between(level, 0, (float)layout->last_level);
    if (sampling->mips == FF_MIPS_NEAREST) {
        level = floored(level + 0.5F);
    }
    const ints finer = truncated(level);
    const floats coarse = floored((level - floored(level)) * (float)FF_WHOLE_WEIGHT);
    const floats inside[2] = {wrapped(place[0], sampling->wrap[0]),
                              wrapped(place[1], sampling->wrap[1])};
    find_level(layout, inside, finer, nearest, (float)FF_WHOLE_WEIGHT - coarse,
               &footprint->levels[0]);
    footprint->count = bits_of(coarse > 0) ? 2 : 1;
    if (footprint->count == 2) {
        find_level(layout, inside, finer - (coarse > 0), nearest, coarse, &footprint->levels[1]);
    }
}

void ff_find_footprints(const ff_texture_layout *restrict layout, const floats places[][3],
                        size_t count, ff_footprint *restrict footprints) {
    for (size_t at = 0; at < count; at++) {
        find_footprint(layout, places[at], &footprints[at]);
    }
}
