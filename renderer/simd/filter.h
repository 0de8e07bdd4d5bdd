// Samples a texture of bytes at eight places, as OpenGL would without anisotropy.
#pragma once

#include <string.h>

#include "protocol/pack.h"
#include "renderer/cull/lanes.h"

#ifdef FF_LANES

enum { FF_LEVEL_TAPS = 4 };

// A texture's shape and how it is sampled. Equal ones have equal footprints.
typedef struct {
    int32_t width, height, last_level;
    int32_t starts[FF_MAX_LEVELS]; // of the levels, in texels from level 0
    ff_sampling sampling;
} ff_filter_state;

// Texture coordinates, and their changes across and down a pixel.
typedef struct {
    floats at[2], across[2], down[2];
} ff_coordinates;

typedef struct {
    int count;
    ints texels[2 * FF_LEVEL_TAPS];
    floats weights[2 * FF_LEVEL_TAPS];
} ff_footprint;

// Good to 0.005, and exact at powers of two.
KERNEL floats rough_log2(floats value) {
    floats rest = (floats)(((ints)value & 0x7FFFFF) | 0x3F800000) - 1;
    return to_floats(((ints)value >> 23) - 127) + rest + rest * (1 - rest) * 0.346F;
}

KERNEL floats level_of(const ff_filter_state *filter, const ff_coordinates *uv) {
    float width = (float)filter->width * (float)filter->width;
    float height = (float)filter->height * (float)filter->height;
    floats across = uv->across[0] * uv->across[0] * width + uv->across[1] * uv->across[1] * height;
    floats down = uv->down[0] * uv->down[0] * width + uv->down[1] * uv->down[1] * height;
    return rough_log2(between(most(across, down), 1e-9F, 1e12F)) * 0.5F -
           (float)filter->sampling.sharpen;
}

// Into 0 to 1; there, mirroring and clamping are the same.
KERNEL floats wrapped(floats value, uint8_t wrap) {
    if (wrap == FF_WRAP_REPEAT) {
        value -= _mm256_floor_ps(value);
    } else if (wrap == FF_WRAP_MIRROR) {
        value = magnitude(value - 2 * _mm256_floor_ps(value * 0.5F + 0.5F));
    }
    return between(value, 0, 1);
}

// The two texels on either side along one axis. Returns the share of the second.
KERNEL floats straddle(floats place, ints side, uint8_t wrap, floats nearest, ints texels[2]) {
    place = place * to_floats(side) - 0.5F;
    floats low = _mm256_floor_ps(place);
    texels[0] = to_ints(low);
    texels[1] = texels[0] + 1;
    if (wrap == FF_WRAP_REPEAT) {
        texels[0] += side & (texels[0] < 0);
        texels[1] &= texels[1] < side;
    } else {
        texels[0] -= texels[0] < 0;
        texels[1] += texels[1] >= side;
    }
    floats share = place - low;
    return choose(nearest, both(at_least(share, all(0.5F)), all(1)), share);
}

KERNEL void add_level(const ff_filter_state *filter, const floats place[2], ints level,
                      floats nearest, floats weight, ff_footprint *footprint) {
    const __m256i one = _mm256_set1_epi32(1);
    ints width = (ints)_mm256_max_epi32((__m256i)(filter->width >> level), one);
    ints height = (ints)_mm256_max_epi32((__m256i)(filter->height >> level), one);
    const float *starts = (const float *)filter->starts;
    ints start = (ints)choose((floats)(level > 7),
                              _mm256_permutevar8x32_ps(_mm256_loadu_ps(starts + 8), (__m256i)level),
                              _mm256_permutevar8x32_ps(_mm256_loadu_ps(starts), (__m256i)level));
    ints columns[2];
    ints rows[2];
    floats right = straddle(place[0], width, filter->sampling.wrap[0], nearest, columns);
    floats lower = straddle(place[1], height, filter->sampling.wrap[1], nearest, rows) * weight;
    const floats row_weights[2] = {weight - lower, lower};
#pragma GCC unroll 2
    for (int row = 0; row < 2; row++) {
        ints first = start + rows[row] * width;
        footprint->texels[footprint->count] = first + columns[0];
        footprint->weights[footprint->count++] = row_weights[row] - row_weights[row] * right;
        footprint->texels[footprint->count] = first + columns[1];
        footprint->weights[footprint->count++] = row_weights[row] * right;
    }
}

KERNEL void find_footprint(const ff_filter_state *filter, const ff_coordinates *uv,
                           ff_footprint *footprint) {
    const ff_sampling *sampling = &filter->sampling;
    floats level = level_of(filter, uv);
    floats nearest =
        choose(at_least(all(0), level), all(sampling->magnify == FF_FILTER_NEAREST ? -1 : 0),
               all(sampling->minify == FF_FILTER_NEAREST ? -1 : 0));
    level = between(level, 0, (float)filter->last_level);
    floats finer = _mm256_floor_ps(sampling->mips == FF_MIPS_NEAREST ? level + 0.5F : level);
    floats coarse = sampling->mips == FF_MIPS_NEAREST ? all(0) : level - finer;
    const floats place[2] = {wrapped(uv->at[0], sampling->wrap[0]),
                             wrapped(uv->at[1], sampling->wrap[1])};
    footprint->count = 0;
    add_level(filter, place, to_ints(finer), nearest, 1 - coarse, footprint);
    if (bits_of(at_least(all(0), coarse)) != 0xFF) {
        add_level(filter, place, to_ints(least(finer + 1, all((float)filter->last_level))), nearest,
                  coarse, footprint);
    }
}

// A fit to the sRGB curve that is within half a level of it. Takes and returns 0 to 255.
KERNEL floats decode_srgb(floats x) {
    const float step = 1.0F / 255;
    floats high =
        (x * (0.66788891F * step * step * step * step) - 1.64004359F * step * step * step) * x +
        1.69993451F * step * step;
    return ((high * x + 0.20620346F * step) * x + 0.06601671F) * x;
}

KERNEL void prefetch_texels(const ff_texture *texture, const ff_footprint *footprint) {
    for (int tap = 0; tap < footprint->count; tap += 2) {
#pragma GCC unroll 8
        for (int lane = 0; lane < FF_LANES; lane++) {
            __builtin_prefetch((const uint32_t *)texture->levels[0] + footprint->texels[tap][lane]);
        }
    }
}

KERNEL floats read_twice(const uint32_t *pair) {
    long long both_texels;
    memcpy(&both_texels, pair, sizeof both_texels);
    return (floats)_mm256_set1_epi64x(both_texels);
}

// Reads two taps that are nearly always neighbours. Gather instructions take twice as long.
KERNEL void read_pair(const uint32_t *base, const ints places[2], ints texels[2]) {
    if (bits_of((floats)(places[1] == places[0] + 1)) != 0xFF) {
        texels[0] = (ints)_mm256_i32gather_epi32((const int *)base, (__m256i)places[0], 4);
        texels[1] = (ints)_mm256_i32gather_epi32((const int *)base, (__m256i)places[1], 4);
        return;
    }
    const volatile int32_t *place = (const volatile int32_t *)places; // loads beat extractions
    floats halves[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++, place += 2) {
        halves[half] = _mm256_blend_ps(
            _mm256_blend_ps(read_twice(base + place[0]), read_twice(base + place[1]), 0x0C),
            _mm256_blend_ps(read_twice(base + place[4]), read_twice(base + place[5]), 0xC0), 0xF0);
    }
    texels[0] = (ints)_mm256_shuffle_ps(halves[0], halves[1], 0x88);
    texels[1] = (ints)_mm256_shuffle_ps(halves[0], halves[1], 0xDD);
}

// Red, green and blue from 0 to 1. Channels that the caller leaves unused cost nothing.
KERNEL void filter_texels(const ff_texture *texture, const ff_footprint *footprint, bool srgb,
                          floats rgb[3]) {
    rgb[0] = rgb[1] = rgb[2] = all(0);
    for (int tap = 0; tap < footprint->count; tap += 2) {
        ints texels[2];
        read_pair(texture->levels[0], &footprint->texels[tap], texels);
#pragma GCC unroll 6
        for (int at = 0; at < 6; at++) {
            floats value = to_floats(texels[at / 3] >> (8 * (at % 3)) & 0xFF);
            rgb[at % 3] += (srgb ? decode_srgb(value) : value) * footprint->weights[tap + at / 3];
        }
    }
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] *= 1.0F / 255;
    }
}

KERNEL floats filter_alpha(const ff_texture *texture, const ff_footprint *footprint) {
    floats alpha = all(0);
    for (int tap = 0; tap < footprint->count; tap += 2) {
        ints texels[2];
        read_pair(texture->levels[0], &footprint->texels[tap], texels);
        alpha += to_floats(texels[0] >> 24 & 0xFF) * footprint->weights[tap] +
                 to_floats(texels[1] >> 24 & 0xFF) * footprint->weights[tap + 1];
    }
    // Weights that fall a little short of 1 must not open a texture whose cut-off is 1.
    return alpha * (1.000001F / 255);
}

#endif
