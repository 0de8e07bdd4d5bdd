// The words of shaders/lib/gbuffer.glsl.
#include "renderer/simd/gbuffer.h"
#include "renderer/simd/samples.h"

#ifdef FF_LANES

KERNEL ints field(floats share, int bits, int first_bit) {
    return shifted(to_ints(between(share, 0, 1) * (float)((1 << bits) - 1)), first_bit);
}

KERNEL ints pack_color(vectors color) {
    return field(_mm256_sqrt_ps(color.at[0]), 11, 0) | field(_mm256_sqrt_ps(color.at[1]), 11, 11) |
           field(_mm256_sqrt_ps(color.at[2]), 10, 22);
}

KERNEL ints pack_normal(vectors normal) {
    floats size = magnitude(normal.at[0]) + magnitude(normal.at[1]) + magnitude(normal.at[2]);
    normal = scaled(normal, 1 / most(size, all(1e-20F)));
    floats towards = at_least(all(0), normal.at[2]);
    ints halves[2];
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; axis++) {
        floats folded = _mm256_or_ps(magnitude(1 - magnitude(normal.at[1 - axis])),
                                     both(normal.at[axis], all(-0.0F)));
        halves[axis] =
            to_ints(between(choose(towards, normal.at[axis], folded), -1, 1) * INT16_MAX);
    }
    return (halves[0] & 0xFFFF) | shifted(halves[1], 16);
}

KERNEL ints pack_finish(const ff_samples *samples, float specular) {
    floats setup = between(samples->setup, 0, FF_GBUFFER_SETUPS - 1);
    return field(samples->roughness, 9, 0) | field(samples->metallic, 8, 9) |
           field(samples->occlusion, 7, 17) | field(all(specular), 1, 24) |
           shifted(to_ints(setup) + 1, 25);
}

KERNEL ints pack_emission(vectors emission) {
    floats peak = all(1.6e-5F);
    for (int channel = 0; channel < 3; channel++) {
        emission.at[channel] = between(emission.at[channel], 0, 65000);
        peak = most(peak, emission.at[channel]);
    }
    ints exponent = ((ints)peak >> 23) - 111;
    ints word = shifted(exponent, 27);
    for (int channel = 0; channel < 3; channel++) {
        word |= shifted(
            to_ints(least(emission.at[channel] * (floats)shifted(151 - exponent, 23), all(511))),
            9 * channel);
    }
    return word;
}

AVX2 void ff_pack_samples(const ff_sample_group *group) {
    for (int vector = 0; vector < group->count; vector++) {
        const ff_samples *samples = &group->samples[vector];
        floats words[FF_GBUFFER_WORDS] = {
            (floats)pack_color(samples->color), (floats)pack_normal(samples->normal),
            (floats)pack_finish(samples, group->specular),
            group->emits ? (floats)pack_emission(samples->emission) : all(0)};
        transpose_halves(words);
        uint32_t *const *destinations = &group->destinations[vector * FF_LANES];
#pragma GCC unroll 4
        for (int at = 0; at < 4; at++) {
            _mm256_storeu2_m128((float *)destinations[at + 4], (float *)destinations[at],
                                words[at]);
        }
    }
}

#endif
