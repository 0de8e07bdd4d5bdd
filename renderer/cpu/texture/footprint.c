// Finds the texels that a sample reads, and their weights.
#include "renderer/cpu/texture/sampler.h"

#include "protocol/pack.h"

_Static_assert(FF_COUNT(((ff_texture_layout *)0)->starts) == FF_MAX_LEVELS,
               "a start for each level");

void ff_sampler_start(ff_sampler *sampler, const ff_texture *texture, const ff_sampling *sampling) {
    uint32_t levels = sampling->mips == FF_MIPS_NONE ? 1 : texture->level_count;
    *sampler = (ff_sampler){texture->levels[0],
                            texture->format == FF_TEXELS_RGBA16F,
                            texture->format == FF_TEXELS_SRGBA8,
                            {(int32_t)texture->width, (int32_t)texture->height, (int32_t)levels - 1,
                             .sampling = *sampling}};
    for (uint32_t level = 1; level < levels; level++) {
        intptr_t bytes = (intptr_t)texture->levels[level] - (intptr_t)texture->levels[0];
        sampler->layout.starts[level] = (int32_t)(sampler->halves ? bytes / 8 : bytes / 4);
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

// The two texels on either side along one axis. Returns the share of the second.
FF_INLINE floats straddle(floats place, ints side, uint8_t wrap, ints texels[2]) {
    place = place * to_floats(side) - 0.5F;
    const floats low = floored(place);
    texels[0] = truncated(low);
    texels[1] = texels[0] + 1;
    if (wrap == FF_WRAP_REPEAT) {
        texels[0] += side & (texels[0] < 0);
        texels[1] &= texels[1] < side;
    } else {
        texels[0] -= texels[0] < 0;
        texels[1] += texels[1] >= side;
    }
    return place - low;
}

FF_INLINE void find_level(const ff_texture_layout *layout, const floats place[2], ints level,
                          const ints *nearest, floats weight, ff_level_footprint *out) {
    const ints width = highest(layout->width >> level, all_ints(1));
    const ints height = highest(layout->height >> level, all_ints(1));
    const ints start = look_up(layout->starts, level);
    ints columns[2];
    ints rows[2];
    floats right = straddle(place[0], width, layout->sampling.wrap[0], columns);
    floats lower = straddle(place[1], height, layout->sampling.wrap[1], rows);
    if (nearest) {
        right = choose(*nearest, only(right >= 0.5F, all(1)), right);
        lower = choose(*nearest, only(lower >= 0.5F, all(1)), lower);
    }
    const floats row_weights[2] = {weight - weight * lower, weight * lower};
    FF_UNROLL for (int row = 0; row < 2; row++) {
        store_ints(out->rows[row].at, start + columns[0] + rows[row] * width);
        out->weights[2 * row] = row_weights[row] - row_weights[row] * right;
        out->weights[2 * row + 1] = row_weights[row] * right;
    }
    out->step = columns[1] - columns[0];
    out->adjacent = bits_of(out->step == 1) == FF_ALL_LANES;
}

void ff_find_footprint(const ff_texture_layout *layout, const floats place[3],
                       ff_footprint *footprint) {
    const ff_sampling *sampling = &layout->sampling;
    floats level = place[2] - (float)sampling->sharpen;
    const ints lanes_nearest =
        choose_ints(level > 0, all_ints(-(sampling->minify == FF_FILTER_NEAREST)),
                    all_ints(-(sampling->magnify == FF_FILTER_NEAREST)));
    const ints *nearest = bits_of(lanes_nearest) ? &lanes_nearest : NULL;
    level = between(level, 0, (float)layout->last_level);
    if (sampling->mips == FF_MIPS_NEAREST) {
        level = floored(level + 0.5F);
    }
    const ints finer = truncated(level);
    const floats coarse = level - to_floats(finer);
    const floats inside[2] = {wrapped(place[0], sampling->wrap[0]),
                              wrapped(place[1], sampling->wrap[1])};
    find_level(layout, inside, finer, nearest, 1 - coarse, &footprint->levels[0]);
    footprint->count = bits_of(coarse > 0) ? 2 : 1;
    if (footprint->count == 2) {
        find_level(layout, inside, finer - (coarse > 0), nearest, coarse, &footprint->levels[1]);
    }
}
