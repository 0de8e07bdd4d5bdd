// Writes radiance as shaders/lib/output.glsl does.
#pragma once

#include "renderer/simd/lighting.h"
#include "renderer/simd/vectors.h"

#ifdef FF_LANES

KERNEL vectors tone_neutral(vectors color) {
    floats lowest = least(color.at[0], least(color.at[1], color.at[2]));
    lowest = least(lowest, all(0.08F));
    color = sum(color, grey(6.25F * lowest * lowest - lowest));
    floats peak = most(color.at[0], most(color.at[1], color.at[2]));
    floats bright = at_least(peak, all(0.76F));
    if (!bits_of(bright)) {
        return color;
    }
    floats pressed = 1 - 0.24F * 0.24F / (peak - 0.52F);
    floats kept = 1 / (0.15F * (peak - pressed) + 1);
    return sum(scaled(color, choose(bright, kept * pressed / peak, all(1))),
               grey(both(bright, (1 - kept) * pressed)));
}

KERNEL ints srgb_byte(floats linear) {
    linear = between(linear, 0, 1);
    floats root = _mm256_sqrt_ps(_mm256_sqrt_ps(linear));
    floats curve = ((-0.13682278F * root + 0.95257325F) * root + 0.25579593F) * root - 0.07176075F;
    return to_ints(choose(at_least(linear, all(0.0031308F)), curve, 12.92F * linear) * 255);
}

KERNEL ints to_halves(floats value) {
    return (ints)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

KERNEL void write_lit(const ff_lighting *lighting, vectors radiance,
                      uint32_t *const destinations[FF_LANES]) {
    radiance = (vectors){{between(radiance.at[0], 0, 65000), between(radiance.at[1], 0, 65000),
                          between(radiance.at[2], 0, 65000)}};
    if (lighting->pixels == FF_PIXELS_RADIANCE) {
        ints low = to_halves(radiance.at[0]) | shifted(to_halves(radiance.at[1]), 16);
        ints high = to_halves(radiance.at[2]) | shifted(to_halves(all(1)), 16);
#pragma GCC unroll 8
        for (int lane = 0; lane < FF_LANES; lane++) {
            destinations[lane][0] = (uint32_t)low[lane];
            destinations[lane][1] = (uint32_t)high[lane];
        }
        return;
    }
    vectors color = scaled(radiance, all(lighting->exposure));
    if (lighting->pixels == FF_PIXELS_NEUTRAL) {
        color = tone_neutral(color);
    }
    ints bytes = srgb_byte(color.at[0]) | shifted(srgb_byte(color.at[1]), 8) |
                 shifted(srgb_byte(color.at[2]), 16) | ~0xFFFFFF;
#pragma GCC unroll 8
    for (int lane = 0; lane < FF_LANES; lane++) {
        *destinations[lane] = (uint32_t)bytes[lane];
    }
}

#endif
