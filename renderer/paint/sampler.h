// Reads an sRGB texture on the CPU, as the mean over a pixel's footprint. That is sharper than
// blending two mip levels, which is what keeps small text crisp.
#pragma once

#include "protocol/pack.h"
#include "renderer/paint/color.h"

typedef struct {
    const ff_texture *texture;
    uint32_t level;
    int32_t size[2];
    double span[2]; // of the footprint, in texels; 0 picks the nearest one
    uint8_t wrap[2];
    bool opaque;
} ff_sampler;

// `footprint` is a pixel's size in texture coordinates. With `opaque`, alpha is taken to be 1.
ff_sampler ff_sampler_of(const ff_texture *texture, const ff_sampling *sampling,
                         const double footprint[2], bool opaque);

// Premultiplied.
ff_rgba ff_sample(const ff_sampler *sampler, double u, double v);
