// Reads an environment's atlas of half floats, as shaders/lib/environment.glsl does.
#pragma once

#include "renderer/simd/lighting.h"
#include "renderer/simd/vectors.h"

#ifdef FF_LANES

typedef struct {
    floats u, v;
} panorama_place;

// atan2 in half turns, good to 1e-5.
KERNEL floats half_turns(floats y, floats x) {
    floats ratio =
        least(magnitude(x), magnitude(y)) / most(most(magnitude(x), magnitude(y)), all(1e-20F));
    floats squared = ratio * ratio;
    floats angle = squared * 0.00663531F - 0.02710521F;
    angle = ((angle * squared + 0.05734834F) * squared - 0.10513929F) * squared + 0.31826736F;
    angle *= ratio;
    angle = choose(at_least(magnitude(x), magnitude(y)), angle, 0.5F - angle);
    angle = choose(at_least(x, all(0)), angle, 1 - angle);
    return _mm256_or_ps(angle, both(y, all(-0.0F)));
}

KERNEL panorama_place panorama_uv(const ff_lighting *lighting, vectors direction) {
    direction = turned(lighting->to_environment, direction);
    floats level =
        _mm256_sqrt_ps(direction.at[0] * direction.at[0] + direction.at[2] * direction.at[2]);
    return (panorama_place){0.5F + 0.5F * half_turns(direction.at[2], direction.at[0]),
                            0.5F - half_turns(direction.at[1], level)};
}

KERNEL floats two_texels(const uint64_t *first) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)first));
}

KERNEL vectors atlas_section(const ff_texture *atlas, panorama_place place, floats left, floats top,
                             floats width) {
    const float border = 1.0F / 512;
    float columns = (float)atlas->width;
    float rows = (float)atlas->height;
    floats x = (left + border + place.u * (width - 2 * border)) * columns - 0.5F;
    floats y = (top + border + place.v * (0.5F * width - 2 * border)) * rows - 0.5F;
    floats column = between(_mm256_floor_ps(x), 0, columns - 2);
    floats row = between(_mm256_floor_ps(y), 0, rows - 2);
    ints starts = to_ints(row) * (int32_t)atlas->width + to_ints(column);
    floats lower = between(y - row, 0, 1);
    floats pairs[FF_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < FF_LANES; lane++) {
        const uint64_t *first = (const uint64_t *)atlas->levels[0] + starts[lane];
        floats upper = two_texels(first);
        pairs[lane] = upper + (two_texels(first + atlas->width) - upper) * lower[lane];
    }
    transpose(pairs);
    return mixed((vectors){{pairs[0], pairs[1], pairs[2]}},
                 (vectors){{pairs[4], pairs[5], pairs[6]}}, between(x - column, 0, 1));
}

// Both leave out the environment's intensity.
KERNEL vectors atlas_irradiance(const ff_lighting *lighting, vectors normal) {
    return atlas_section(lighting->atlas, panorama_uv(lighting, normal), all(0.25F), all(0.75F),
                         all(0.125F));
}

KERNEL vectors atlas_radiance(const ff_lighting *lighting, vectors direction, floats roughness) {
    panorama_place place = panorama_uv(lighting, direction);
    floats level = between(5.5F * roughness + most(5.5F * roughness - 5, all(0)), 0, 5.999F);
    floats sharper = _mm256_floor_ps(level);
    floats width = (floats)shifted(127 - to_ints(sharper), 23);
    floats last = at_least(sharper, all(5));
    return mixed(atlas_section(lighting->atlas, place, all(0), 1 - width, width),
                 atlas_section(lighting->atlas, place, both(last, all(0.25F)),
                               choose(last, all(0.75F), 1 - 0.5F * width),
                               choose(last, all(0.125F), 0.5F * width)),
                 level - sharper);
}

#endif
