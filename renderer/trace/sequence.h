// Sobol's first two dimensions, shuffled and scrambled anew for each use (Burley, "Practical
// Hash-based Owen Scrambling"). Pixels take runs of one sequence along a Z curve, so neighbours'
// errors cancel (Ahmed and Wonka, "Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling
// Error").
#pragma once

#include "renderer/cpu/shade/dialect.h"

namespace ff_shading {

// A path draws each of these once at each hit, or for the first three once in all.
enum Draw {
    DRAW_PIXEL,
    DRAW_LENS,
    DRAW_WAVELENGTH,
    DRAW_DIRECTION,
    DRAW_CHOICES,
    DRAW_SKY,
    DRAW_LAMP,
    DRAW_EMITTER,
    DRAW_COVERAGE,
    DRAWS
};

FF_INLINE words reversed_bits(words bits) {
    bits = (words)shuffled_bytes((ints)bits, (lane_numbers() & 3) * 0x04040404 + 0x00010203);
    bits = (bits >> 4 & 0x0F0F0F0F) | (bits & 0x0F0F0F0F) << 4;
    bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
    return (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
}

FF_INLINE words hashed(words value) {
    value = (value ^ value >> 16) * 0x21F0AAAD;
    value = (value ^ value >> 15) * 0x735A2D97;
    return value ^ value >> 15;
}

// Flips each bit by a hash of those below it.
FF_INLINE words scrambled(words bits, words seed) {
    bits ^= bits * 0x3D20ADEA;
    bits = (bits + seed) * (seed >> 16 | 1);
    bits ^= bits * 0x05526C56;
    return bits ^ bits * 0x53A22864;
}

// The low sixteen bits, moved to the even places.
FF_INLINE words spread_bits(words bits) {
    bits = ((bits & 0xFFFF) | bits << 16 >> 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

// The number of a pixel's sample, of fewer than 2 ^ `sample_bits`.
FF_INLINE ints sample_number(ints x, ints y, ints sample, int sample_bits) {
    words pixel = spread_bits((words)x) | spread_bits((words)y) << 1;
    return (ints)reversed_bits(pixel << sample_bits | (words)sample);
}

FF_INLINE real fraction_of(words bits) {
    return real(to_floats((ints)(reversed_bits(bits) >> 8)) * (1.0F / (1 << 24)));
}

// Two numbers from 0 up to 1.
FF_INLINE vec2 draw_pair(ints number, ints hits, Draw draw, uint32_t seed) {
    const words own = hashed((words)(hits * (int32_t)DRAWS + (int32_t)draw) + seed * 0x9E3779B9);
    const words first = reversed_bits(scrambled((words)number, own));
    words second = first ^ (first >> 1 & 0x55555555); // times Pascal's triangle
    second ^= second >> 2 & 0x33333333;
    second ^= second >> 4 & 0x0F0F0F0F;
    second ^= second >> 8 & 0x00FF00FF;
    second ^= second >> 16;
    const words other = hashed(own + 1);
    return vec2(fraction_of(scrambled(first, other)),
                fraction_of(scrambled(second, (other ^ own >> 7) * 0x2C1B3C6D)));
}

} // namespace ff_shading
