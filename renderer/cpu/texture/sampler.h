// Filters a texture at a place for each lane, as OpenGL would without anisotropy. For C and C++.
#pragma once

#include "protocol/surface.h"
#include "renderer/cpu/lanes/gather.h"
#include "renderer/cpu/lanes/shorts.h"

struct ff_texture;

// Where a texture's texels lie, and how it is sampled. Equal ones have equal footprints.
typedef struct {
    int32_t width, height, last_level;
    int32_t halves;     // in packed rows; else it holds bytes, in strips
    int32_t starts[16]; // of the levels, in texels from level 0
    ff_sampling sampling;
} ff_texture_layout;

typedef struct {
    const void *texels;
    bool srgb;
    ff_texture_layout layout;
} ff_sampler;

enum { FF_WHOLE_WEIGHT = 1 << 14 }; // what a footprint's weights add up to

// The four texels around each lane's place in one level.
typedef struct {
    lane_array first;
    ints right, down;       // from that to the others; only for halves
    short_pairs weights[2]; // of each row's two
} ff_level_footprint;

typedef struct {
    int count; // of levels
    ff_level_footprint levels[2];
} ff_footprint;

enum { FF_RED = 1, FF_GREEN = 2, FF_BLUE = 4, FF_ALPHA = 8, FF_RGB = 7, FF_RGBA = 15 };

// The texture's levels lie in one block of memory, and bytes in strips, as an opened pack's do.
void ff_sampler_start(ff_sampler *sampler, const struct ff_texture *texture,
                      const ff_sampling *sampling);

// For `count` vectors. A place is u, v and the level, before the sampling's `sharpen`. Any numbers
// will do.
void ff_find_footprints(const ff_texture_layout *layout, const floats places[][3], size_t count,
                        ff_footprint *footprints);
// Asks for the texels, which mostly come from main memory.
void ff_prefetch_texels(const ff_sampler *sampler, const ff_footprint *footprints, size_t count);
// Sets these channels of `values`, which lie `stride` floats apart, to linear values.
void ff_filter_texels(const ff_sampler *sampler, const ff_footprint *footprints, size_t count,
                      unsigned channels, float *values, size_t stride);
// All three at once, for all channels.
void ff_sample(const ff_sampler *sampler, const floats place[3], floats values[4]);

// The same but faster for level 0 of half floats, at least 2 x 2, bilinear and clamped.
FF_INLINE void ff_sample_halves(const ff_sampler *sampler, floats u, floats v, floats values[4]) {
    const int32_t width = sampler->layout.width;
    const floats x = between(u * (float)width - 0.5F, 0, (float)width - 1);
    const floats y =
        between(v * (float)sampler->layout.height - 0.5F, 0, (float)sampler->layout.height - 1);
    const ints column = lowest(truncated(x), all_ints(width - 2));
    const ints row = lowest(truncated(y), all_ints(sampler->layout.height - 2));
    lane_array firsts;
    spill(&firsts, row * width + column);
    const addresses from = addresses_of(sampler->texels, firsts.at, 8);
    floats corners[4][4];
    FF_UNROLL for (int corner = 0; corner < 4; corner++) {
        gather_halves(&from, 8 * ((int64_t)(corner >> 1) * width + (corner & 1)), corners[corner]);
    }
    const floats right = x - to_floats(column);
    const floats lower = y - to_floats(row);
    FF_UNROLL for (int at = 0; at < 4; at++) {
        const floats top = corners[0][at] + (corners[1][at] - corners[0][at]) * right;
        const floats bottom = corners[2][at] + (corners[3][at] - corners[2][at]) * right;
        values[at] = top + (bottom - top) * lower;
    }
}
