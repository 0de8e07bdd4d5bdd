// The sampler against a scalar filter that follows OpenGL's specification.
#include <float.h>
#include <stdlib.h>

#include "protocol/base/half.h"
#include "protocol/pack.h"
#include "renderer/cpu/texture/sampler.h"
#include "tests/unit/unit.h"

enum { FORMATS = 3, MOST_TEXELS = 512 };
static const uint32_t SIZES[][2] = {{16, 16}, {37, 10}, {14, 3}, {2, 2}, {1, 9}, {1, 1}};

static uint32_t side_of(uint32_t side, int level) {
    return FF_MAX(side >> level, 1);
}

// Every level is noise from 0 to 1. Level 0 is a block for free(), with no byte to spare.
static ff_texture noise(ff_texel_format format, const uint32_t size[2], uint64_t *seed) {
    ff_texture texture = {format, size[0], size[1]};
    size_t starts[FF_MAX_LEVELS + 1] = {0};
    int levels = 0;
    texture.in_strips = format != FF_TEXELS_RGBA16F;
    for (; (size[0] | size[1]) >> levels; levels++) {
        const size_t width = side_of(size[0], levels);
        const size_t height = side_of(size[1], levels);
        starts[levels + 1] =
            starts[levels] +
            (texture.in_strips ? ff_strip_count(width) * ff_strip_texels(height) : width * height);
    }
    uint8_t *texels = malloc(FF_MAX(starts[levels], 1) * ff_texel_size(format));
    for (size_t at = 0; !texture.in_strips && at < 4 * starts[levels]; at++) {
        ((uint16_t *)texels)[at] = ff_float_to_half((float)ff_random_between(seed, 0, 1));
    }
    for (int level = 0; texture.in_strips && level < levels; level++) {
        uint32_t rows[MOST_TEXELS];
        for (size_t at = 0; at < MOST_TEXELS; at++) {
            rows[at] = (uint32_t)ff_random(seed);
        }
        const size_t width = side_of(size[0], level);
        ff_rows_to_strips(rows, width, side_of(size[1], level), 0, ff_strip_count(width),
                          texels + 4 * starts[level]);
    }
    texture.level_count = (uint32_t)levels;
    for (int level = 0; level < FF_MAX(levels, 1); level++) {
        texture.levels[level] = texels + starts[level] * ff_texel_size(format);
    }
    return texture;
}

static int wrap(int texel, int side, ff_wrap kind) {
    if (kind == FF_WRAP_CLAMP) {
        return FF_CLAMP(texel, 0, side - 1);
    }
    int turn = (texel % (2 * side) + 2 * side) % (2 * side);
    return kind == FF_WRAP_MIRROR && turn >= side ? 2 * side - 1 - turn : turn % side;
}

typedef struct {
    const ff_texture *texture;
    ff_sampling sampling;
    double u, v;
    int channel;
} probe;

static double texel_at(const probe *from, int level, int x, int y) {
    const ff_texture *texture = from->texture;
    int width = (int)side_of(texture->width, level);
    int row = wrap(y, (int)side_of(texture->height, level), from->sampling.wrap[1]);
    const void *texel = ff_texel_at(texture, level, wrap(x, width, from->sampling.wrap[0]), row);
    if (texture->format == FF_TEXELS_RGBA16F) {
        return ff_half_to_float(((const uint16_t *)texel)[from->channel]);
    }
    float value = (float)((const uint8_t *)texel)[from->channel] / 255;
    return texture->format == FF_TEXELS_SRGBA8 && from->channel < 3 ? ff_srgb_to_linear(value)
                                                                    : value;
}

static double filter_level(const probe *from, int level, ff_filter filter) {
    double x = from->u * side_of(from->texture->width, level);
    double y = from->v * side_of(from->texture->height, level);
    if (filter == FF_FILTER_NEAREST) {
        return texel_at(from, level, (int)floor(x), (int)floor(y));
    }
    double sum = 0;
    for (int tap = 0; tap < 4; tap++) {
        int column = (int)floor(x - 0.5) + (tap & 1);
        int row = (int)floor(y - 0.5) + (tap >> 1);
        sum += (1 - fabs(column + 0.5 - x)) * (1 - fabs(row + 0.5 - y)) *
               texel_at(from, level, column, row);
    }
    return sum;
}

static double filter(const probe *from, double level) {
    const ff_sampling *sampling = &from->sampling;
    level -= sampling->sharpen;
    ff_filter kind = level > 0 ? sampling->minify : sampling->magnify;
    level = sampling->mips == FF_MIPS_NONE ? 0 : FF_CLAMP(level, 0, from->texture->level_count - 1);
    level = sampling->mips == FF_MIPS_NEAREST ? round(level) : level;
    double coarse = level - floor(level);
    return (1 - coarse) * filter_level(from, (int)floor(level), kind) +
           coarse * filter_level(from, (int)ceil(level), kind);
}

// An odd number of 1024ths, which is exact as a float and on no border between texels or levels.
static floats random_places(uint64_t *seed, double low, double high) {
    floats places;
    for (int lane = 0; lane < FF_LANES; lane++) {
        places[lane] = (float)((floor(ff_random_between(seed, low, high) * 512) + 0.5) / 512);
    }
    return places;
}

static ff_sampling random_sampling(uint64_t *seed) {
    ff_sampling sampling = {0};
    sampling.wrap[0] = ff_random(seed) % 3;
    sampling.wrap[1] = ff_random(seed) % 3;
    sampling.magnify = ff_random(seed) % 2;
    sampling.minify = ff_random(seed) % 2;
    sampling.mips = ff_random(seed) % 3;
    sampling.sharpen = ff_random(seed) % 2;
    return sampling;
}

static void assert_filtered(const ff_texture *texture, ff_sampling sampling, const floats place[3],
                            const floats values[4]) {
    // Half a level of sRGB, where the curve is steepest. Weights have 14 bits.
    const double bound = texture->format == FF_TEXELS_SRGBA8 ? 0.0045 : 2e-4;
    for (int at = 0; at < 4 * FF_LANES; at++) {
        const int lane = at / 4;
        const probe from = {texture, sampling, place[0][lane], place[1][lane], at % 4};
        const double expected = filter(&from, place[2][lane]);
        ff_assert_often(fabs(values[at % 4][lane] - expected) <= bound,
                        "channel %d at (%g, %g, %g) is %g, not %g", from.channel, from.u, from.v,
                        place[2][lane], values[at % 4][lane], expected);
    }
}

START_TEST(any_sampling_gives_what_a_scalar_filter_does) {
    uint64_t seed = _i;
    const ff_texture texture = noise(_i % FORMATS, SIZES[_i / FORMATS], &seed);
    for (int round = 0; round < 600; round++) {
        const ff_sampling sampling = random_sampling(&seed);
        ff_sampler sampler;
        ff_sampler_start(&sampler, &texture, &sampling);
        const double reach = round % 2 ? 3 : 0.3;
        floats place[3];
        place[0] = random_places(&seed, 0.5 - reach, 0.5 + reach);
        place[1] = random_places(&seed, 0.5 - reach, 0.5 + reach);
        place[2] = random_places(&seed, -1, 3 * reach);
        floats values[4];
        ff_sample(&sampler, place, values);
        assert_filtered(&texture, sampling, place, values);
    }
    free((void *)texture.levels[0]);
}
END_TEST

START_TEST(the_quick_way_for_halves_gives_the_same) {
    uint64_t seed = _i;
    const ff_texture texture = noise(FF_TEXELS_RGBA16F, SIZES[_i], &seed);
    ff_sampler sampler;
    ff_sampler_start(&sampler, &texture, &FF_CLAMPED_SAMPLING);
    for (int round = 0; round < 200; round++) {
        floats place[3] = {random_places(&seed, -0.2, 1.2)};
        place[1] = random_places(&seed, -0.2, 1.2);
        floats values[4];
        ff_sample_halves(&sampler, place[0], place[1], values);
        assert_filtered(&texture, FF_CLAMPED_SAMPLING, place, values);
    }
    free((void *)texture.levels[0]);
}
END_TEST

START_TEST(srgb_texels_are_decoded_to_within_half_a_level) {
    for (int code = 0; code < 256; code++) {
        uint32_t strip[2 * FF_STRIP_ROW];
        const ff_texture texture = {FF_TEXELS_SRGBA8,
                                    1,
                                    1,
                                    1,
                                    .in_strips = true,
                                    .levels = {memset(strip, code, sizeof strip)}};
        ff_sampler sampler;
        ff_sampler_start(&sampler, &texture, &FF_DEFAULT_SAMPLING);
        floats values[4];
        ff_sample(&sampler, (floats[3]){0}, values);
        ck_assert_float_eq_tol(ff_linear_to_srgb(values[0][0]) * 255, (float)code, 0.5F);
        ck_assert_float_eq_tol(values[3][0] * 255, (float)code, 1e-3F);
    }
}
END_TEST

START_TEST(any_numbers_give_a_mix_of_texels) {
    static const float ODD[] = {NAN,   INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 3e9F,
                                -3e9F, -1e-30F,  -0.0F,     1,       0.5F,     1 - FLT_EPSILON / 2};
    uint64_t seed = _i;
    const ff_texture texture = noise(_i % FORMATS, SIZES[_i / FORMATS], &seed);
    for (int round = 0; round < 600; round++) {
        const ff_sampling sampling = random_sampling(&seed);
        ff_sampler sampler;
        ff_sampler_start(&sampler, &texture, &sampling);
        floats place[3];
        for (int at = 0; at < 3 * FF_LANES; at++) {
            place[at % 3][at / 3] = ODD[ff_random(&seed) % FF_COUNT(ODD)];
        }
        floats values[4];
        ff_sample(&sampler, place, values);
        for (int at = 0; at < 4 * FF_LANES; at++) {
            float value = values[at % 4][at / 4];
            ff_assert_often(value >= 0 && value < 1.001F, "(%g, %g, %g) gives %g", place[0][at / 4],
                            place[1][at / 4], place[2][at / 4], value);
        }
    }
    free((void *)texture.levels[0]);
}
END_TEST

void ff_test_sampler(TCase *tests) {
    tcase_add_loop_test(tests, any_sampling_gives_what_a_scalar_filter_does, 0,
                        FORMATS * FF_COUNT(SIZES));
    tcase_add_loop_test(tests, the_quick_way_for_halves_gives_the_same, 0, 4);
    tcase_add_test(tests, srgb_texels_are_decoded_to_within_half_a_level);
    tcase_add_loop_test(tests, any_numbers_give_a_mix_of_texels, 0, FORMATS * FF_COUNT(SIZES));
}
