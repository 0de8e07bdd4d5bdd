// Reads a footprint's texels and weighs them.
#include "renderer/cpu/texture/sampler.h"

#include "protocol/pack/strips.h"

enum { WHITE = 32767 }; // of decoded sRGB

// Neighbouring lanes mostly share their cache lines, so each asks for one of its two rows.
void ff_prefetch_texels(const ff_sampler *sampler, const ff_footprint *footprints, size_t count) {
    const uint32_t *texels = sampler->texels;
    for (const ff_footprint *own = footprints; !sampler->layout.halves && own < footprints + count;
         own++) {
        for (int level = 0; level < own->count; level++) {
            FF_UNROLL for (int lane = 0; lane < FF_LANES; lane++) {
                __builtin_prefetch(texels + own->levels[level].first.at[lane] +
                                   (lane % 2 ? FF_STRIP_ROW : 0));
            }
        }
    }
}

// A fit to the sRGB curve that is within half a level of it, from 65535 to WHITE.
FF_INLINE short_pairs decoded(short_pairs x) {
    const short_pairs zero = {0};
    const short_pairs high = 56046 - high_products(54312 - high_products(zero + 22183, x), x);
    return high_products(high_products(high_products(high, x) + 6674, x) + 2179, x);
}

// A row's two texels, as the bytes of two channels in each vector: within each four lanes, first
// those of red, or blue, and then those of green, or alpha.
FF_INLINE void read_row(const addresses *from, int row, ints channels[2]) {
    const int64_t offset = 4 * (int64_t)FF_STRIP_ROW * row;
    const ints by_channel = (lane_numbers() & 3) * 0x01010101 + 0x0C080400;
    const floats first = (floats)shuffled_bytes((ints)gather_pair_row(from, 0, offset), by_channel);
    const floats second =
        (floats)shuffled_bytes((ints)gather_pair_row(from, 2, offset), by_channel);
    channels[0] = (ints)ZIP_LOW(first, second);
    channels[1] = (ints)ZIP_HIGH(first, second);
}

// From 0 to 255, or to WHITE if it is sRGB.
FF_INLINE short_pairs channel_of(const ints channels[2], int channel, bool srgb) {
    const ints twice = ((lane_numbers() & 3) * 2 + channel % 2 * 8) * 0x01010101 + 0x01010000;
    return srgb ? decoded((short_pairs)shuffled_bytes(channels[channel / 2], twice))
                : (short_pairs)shuffled_bytes(channels[channel / 2], twice | (int32_t)0x80008000);
}

FF_INLINE void filter_bytes(const void *texels, const ff_footprint *footprints, size_t count,
                            unsigned channels, bool srgb, float *values, size_t stride) {
    for (size_t vector = 0; vector < count; vector++, values += FF_LANES) {
        const ff_footprint *footprint = &footprints[vector];
        ints sums[4] = {{0}};
        for (int at = 0; at < footprint->count; at++) {
            const addresses from = addresses_of(texels, footprint->levels[at].first.at, 4);
            FF_UNROLL for (int row = 0; row < 2; row++) {
                ints bytes[2];
                read_row(&from, row, bytes);
                FF_UNROLL for (int channel = 0; channel < 4; channel++) {
                    if (channels >> channel & 1) {
                        sums[channel] +=
                            summed_products(channel_of(bytes, channel, srgb && channel < 3),
                                            footprint->levels[at].weights[row]);
                    }
                }
            }
        }
        FF_UNROLL for (int channel = 0; channel < 4; channel++) {
            const float most = srgb && channel < 3 ? WHITE : 255;
            if (channels >> channel & 1) {
                store(values + (size_t)channel * stride,
                      to_floats(sums[channel]) * (1 / (most * FF_WHOLE_WEIGHT)));
            }
        }
    }
}

static void filter_halves(const void *texels, const ff_footprint *footprint, unsigned channels,
                          float *values, size_t stride) {
    floats sums[4] = {all(0), all(0), all(0), all(0)};
    for (int at = 0; at < footprint->count; at++) {
        const ff_level_footprint *level = &footprint->levels[at];
        FF_UNROLL for (int tap = 0; tap < 4; tap++) {
            lane_array places;
            spill(&places, load_ints(level->first.at) + (level->right & -(tap % 2)) +
                               (level->down & -(tap / 2)));
            const addresses from = addresses_of(texels, places.at, 8);
            const floats weight = to_floats((ints)level->weights[tap / 2] >> tap % 2 * 16 & 0xFFFF);
            floats texel[4];
            gather_halves(&from, 0, texel);
            FF_UNROLL for (int channel = 0; channel < 4; channel++) {
                sums[channel] = multiply_add(texel[channel], weight, sums[channel]);
            }
        }
    }
    FF_UNROLL for (int channel = 0; channel < 4; channel++) {
        if (channels >> channel & 1) {
            store(values + (size_t)channel * stride, sums[channel] * (1.0F / FF_WHOLE_WEIGHT));
        }
    }
}

// The usual sets of channels get loops without branches.
void ff_filter_texels(const ff_sampler *sampler, const ff_footprint *footprints, size_t count,
                      unsigned channels, float *values, size_t stride) {
    const void *texels = sampler->texels;
    if (sampler->layout.halves) {
        for (size_t at = 0; at < count; at++) {
            filter_halves(texels, &footprints[at], channels, values + at * FF_LANES, stride);
        }
    } else if (sampler->srgb && channels == FF_RGB) {
        filter_bytes(texels, footprints, count, FF_RGB, true, values, stride);
    } else if (sampler->srgb) {
        filter_bytes(texels, footprints, count, channels, true, values, stride);
    } else if (channels == FF_RGB) {
        filter_bytes(texels, footprints, count, FF_RGB, false, values, stride);
    } else if (channels == (FF_GREEN | FF_BLUE)) {
        filter_bytes(texels, footprints, count, FF_GREEN | FF_BLUE, false, values, stride);
    } else {
        filter_bytes(texels, footprints, count, channels, false, values, stride);
    }
}

void ff_sample(const ff_sampler *sampler, const floats place[3], floats values[4]) {
    ff_footprint footprint;
    ff_find_footprints(&sampler->layout, (const floats(*)[3])place, 1, &footprint);
    ff_filter_texels(sampler, &footprint, 1, FF_RGBA, (float *)values, FF_LANES);
}
