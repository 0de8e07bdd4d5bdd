// Reads a footprint's texels and weighs them.
#include "renderer/cpu/texture/sampler.h"

void ff_prefetch_texels(const ff_sampler *sampler, const ff_footprint *footprint) {
    const int shift = sampler->halves ? 3 : 2;
    for (int level = 0; level < footprint->count; level++) {
        FF_UNROLL for (int at = 0; at < 2 * FF_LANES; at++) {
            int64_t texel = footprint->levels[level].rows[at / FF_LANES].at[at % FF_LANES];
            __builtin_prefetch((const char *)sampler->texels + texel * (1 << shift));
        }
    }
}

// A fit to the sRGB curve that is within half a level of it, from 0 to 255 and to the same, over x.
FF_INLINE floats srgb_slope(floats x) {
    const float step = 1.0F / 255;
    const floats high =
        (x * (0.66788891F * step * step * step * step) - 1.64004359F * step * step * step) * x +
        1.69993451F * step * step;
    return (high * x + 0.20620346F * step) * x + 0.06601671F;
}

FF_INLINE void read_level(const void *texels, const ff_level_footprint *level, floats four[4]) {
    FF_UNROLL for (int row = 0; row < 2; row++) {
        if (__builtin_expect(level->adjacent, 1)) {
            const addresses from = addresses_of(texels, level->rows[row].at, 4);
            gather_pairs(&from, 0, four + 2 * row);
        } else {
            const ints first = load_ints(level->rows[row].at);
            four[2 * row] = (floats)gather_ints(texels, first);
            four[2 * row + 1] = (floats)gather_ints(texels, first + level->step);
        }
    }
}

FF_INLINE void filter_bytes(const void *texels, const ff_footprint *footprint, unsigned channels,
                            bool srgb, floats sums[4]) {
    for (int at = 0; at < footprint->count; at++) {
        const ff_level_footprint *level = &footprint->levels[at];
        floats four[4];
        read_level(texels, level, four);
        FF_UNROLL for (int channel = 0; channel < 4; channel++) {
            if (!(channels >> channel & 1)) {
                continue;
            }
            FF_UNROLL for (int tap = 0; tap < 4; tap++) {
                floats value = to_floats(byte_of((ints)four[tap], channel));
                value = srgb && channel < 3 ? srgb_slope(value) * value : value;
                sums[channel] = multiply_add(value, level->weights[tap], sums[channel]);
            }
        }
    }
    FF_UNROLL for (int channel = 0; channel < 4; channel++) {
        sums[channel] *= 1.0F / 255;
    }
}

static void filter_halves(const void *texels, const ff_footprint *footprint, floats sums[4]) {
    for (int at = 0; at < footprint->count; at++) {
        const ff_level_footprint *level = &footprint->levels[at];
        FF_UNROLL for (int tap = 0; tap < 4; tap++) {
            lane_array places;
            spill(&places, load_ints(level->rows[tap / 2].at) + (level->step & -(tap % 2)));
            const addresses from = addresses_of(texels, places.at, 8);
            floats values[4];
            gather_halves(&from, 0, values);
            FF_UNROLL for (int channel = 0; channel < 4; channel++) {
                sums[channel] = multiply_add(values[channel], level->weights[tap], sums[channel]);
            }
        }
    }
}

FF_INLINE void store_channels(const floats sums[4], unsigned channels, float *values,
                              size_t stride) {
    FF_UNROLL for (int channel = 0; channel < 4; channel++) {
        if (channels >> channel & 1) {
            store(values + (size_t)channel * stride, sums[channel]);
        }
    }
}

void ff_filter_texels(const ff_sampler *sampler, const ff_footprint *footprint, unsigned channels,
                      float *values, size_t stride) {
    floats sums[4] = {all(0), all(0), all(0), all(0)};
    if (sampler->halves) {
        floats halves[4] = {all(0), all(0), all(0), all(0)};
        filter_halves(sampler->texels, footprint, halves);
        store_channels(halves, channels, values, stride);
        return;
    }
    if (sampler->srgb) {
        filter_bytes(sampler->texels, footprint, channels, true, sums);
    } else {
        filter_bytes(sampler->texels, footprint, channels, false, sums);
    }
    store_channels(sums, channels, values, stride);
}

void ff_sample(const ff_sampler *sampler, const floats place[3], floats values[4]) {
    ff_footprint footprint;
    ff_find_footprint(&sampler->layout, place, &footprint);
    ff_filter_texels(sampler, &footprint, FF_RGBA, (float *)values, FF_LANES);
}
