#include "protocol/base/parallel.h"
#include "protocol/codec/decode/blocks.h"

enum { SOLID_MODE = 8, MOST_SUBSETS = 3, MOST_ENDPOINTS = 18, ALPHA = 3 };

// A pixel's subset, row by row.
static const char *const two_subsets[] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111",
    "1111111011101100", "0011011101111111", "1110110010000000", "1111111011001000",
    "0000000000010011", "1100100000000000", "0000000101111111", "1111111111101000",
    "1110100000000000", "1111111100000000", "0000111111111111", "1111111111110000",
    "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000",
    "1111011101110011", "0110011001100110", "1111000000001111", "1010101010101010",
    "1111000011110000", "1001001101101100"};
static const char *const mode_7_subsets[] = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011",
    "1111111100001111", "0100010001000100", "0001001111111111", "0111001100110011",
    "1100000000111100", "0111011100000000", "0000000011101110", "1100000000001100",
    "0111001100000000", "0000000111111111", "1111111111110110", "1100110011001000",
    "1111111110001000", "0011011011001000", "1111011100000000"};
static const char *const three_subsets[] = {
    "0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
    "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
    "2012201220122012", "1111000022221111", "0022001100110022"};
static const char *const one_subset[] = {"0000000000000000"};

typedef struct {
    uint8_t code, code_bits;
    uint8_t hint_bits;     // for transcoding to other formats
    uint8_t channels;      // 2 are luminance and alpha
    uint8_t endpoint_bits; // beside a digit of `base`
    uint8_t base;          // 1, 3 or 5
    uint8_t weight_bits, planes, subsets;
    uint8_t pattern_count;
    const char *const *patterns;
} block_mode;

#define PATTERNS(subsets, list) subsets, FF_COUNT(list), list

static const block_mode modes[] = {
    {0x01, 4, 15, 3, 6, 3, 4, 1, PATTERNS(1, one_subset)},
    {0x35, 6, 15, 3, 8, 1, 2, 1, PATTERNS(1, one_subset)},
    {0x1d, 5, 15, 3, 4, 1, 3, 1, PATTERNS(2, two_subsets)},
    {0x03, 5, 15, 3, 2, 3, 2, 1, PATTERNS(3, three_subsets)},
    {0x13, 5, 15, 3, 3, 5, 2, 1, PATTERNS(2, two_subsets)},
    {0x0b, 5, 15, 3, 8, 1, 3, 1, PATTERNS(1, one_subset)},
    {0x1b, 5, 15, 3, 5, 5, 2, 2, PATTERNS(1, one_subset)},
    {0x07, 5, 15, 3, 3, 5, 2, 1, PATTERNS(2, mode_7_subsets)},
    [SOLID_MODE] = {0x17, 5},
    {0x0f, 5, 23, 4, 4, 1, 2, 1, PATTERNS(2, two_subsets)},
    {0x02, 3, 17, 4, 4, 3, 4, 1, PATTERNS(1, one_subset)},
    {0x00, 2, 17, 4, 4, 3, 2, 2, PATTERNS(1, one_subset)},
    {0x06, 3, 17, 4, 6, 3, 3, 1, PATTERNS(1, one_subset)},
    {0x1f, 5, 23, 4, 8, 1, 1, 2, PATTERNS(1, one_subset)},
    {0x0d, 5, 23, 4, 8, 1, 2, 1, PATTERNS(1, one_subset)},
    {0x05, 7, 23, 2, 8, 1, 4, 1, PATTERNS(1, one_subset)},
    {0x15, 6, 23, 2, 8, 1, 2, 1, PATTERNS(2, two_subsets)},
    {0x25, 6, 23, 2, 8, 1, 2, 2, PATTERNS(1, one_subset)},
    {0x09, 4, 15, 3, 5, 1, 5, 1, PATTERNS(1, one_subset)},
};

// Repeats the bits of a value until it has `wanted` of them.
static unsigned widen(unsigned value, unsigned bits, unsigned wanted) {
    for (; bits < wanted; bits *= 2) {
        value |= value << bits;
    }
    return value >> (bits - wanted);
}

// ASTC's rule: the lowest bit mirrors the value, the others are spread, and the digit adds steps.
static uint8_t unquantise(const block_mode *mode, unsigned digit, unsigned bits) {
    if (mode->base == 1) {
        return (uint8_t)widen(bits, mode->endpoint_bits, 8);
    }
    unsigned high = bits >> 1;
    const struct {
        unsigned spread, step;
    } rules[] = {[2] = {high * 0x116, 93},
                 [3] = {high << 7 | high << 1 | high >> 1, 26},
                 [4] = {high << 6 | high, 22},
                 [5] = {high << 5 | high >> 3, 6},
                 [6] = {high << 4 | high >> 4, 5}};
    unsigned mirror = bits & 1 ? 0x1ff : 0;
    unsigned sum = digit * rules[mode->endpoint_bits].step + rules[mode->endpoint_bits].spread;
    return (uint8_t)((mirror & 0x80) | (sum ^ mirror) >> 2);
}

// The digits come first: five of base 3 or three of base 5 in each number, and fewer in the last.
static void read_endpoints(ff_bits *bits, const block_mode *mode,
                           uint8_t ends[MOST_SUBSETS][4][2]) {
    static const uint8_t group_bits[][6] = {[3] = {0, 2, 4, 5, 7, 8}, [5] = {0, 3, 5, 7}};
    unsigned count = 2U * mode->channels * mode->subsets;
    unsigned group = mode->base == 3 ? 5 : 3;
    unsigned digits[MOST_ENDPOINTS] = {0};
    for (unsigned at = 0, number = 0; mode->base > 1 && at < count; at++, number /= mode->base) {
        if (at % group == 0) {
            number = ff_bits_take(bits, group_bits[mode->base][FF_MIN(group, count - at)]);
        }
        digits[at] = number % mode->base;
    }
    memset(ends, UINT8_MAX, MOST_SUBSETS * sizeof *ends);
    for (unsigned at = 0; at < count; at++) {
        uint8_t(*subset)[2] = ends[at / 2 / mode->channels];
        unsigned channel = at / 2 % mode->channels;
        uint8_t value = unquantise(mode, digits[at], ff_bits_take(bits, mode->endpoint_bits));
        if (mode->channels == 2 && channel == 0) {
            subset[1][at % 2] = subset[2][at % 2] = value;
        }
        subset[mode->channels == 2 && channel == 1 ? ALPHA : channel][at % 2] = value;
    }
}

// The first weight of each subset lacks its highest bit, which is 0.
static bool interpolate(ff_bits *bits, const block_mode *mode, bool srgb, uint8_t pixels[][4]) {
    bits->position += mode->hint_bits;
    unsigned pattern = ff_bits_take(bits, mode->subsets == 1 ? 0 : mode->subsets == 2 ? 5 : 4);
    unsigned apart = mode->planes == 2 && mode->channels > 2 ? ff_bits_take(bits, 2) : ALPHA;
    if (pattern >= mode->pattern_count) {
        return false;
    }
    uint8_t ends[MOST_SUBSETS][4][2];
    read_endpoints(bits, mode, ends);
    bool begun[MOST_SUBSETS] = {0};
    for (int pixel = 0; pixel < FF_BLOCK_PIXELS; pixel++) {
        int subset = mode->patterns[pattern][pixel] - '0';
        unsigned weights[2] = {0};
        for (int plane = 0; plane < mode->planes; plane++) {
            unsigned weight =
                widen(ff_bits_take(bits, mode->weight_bits - !begun[subset]), mode->weight_bits, 6);
            weights[plane] = weight + (weight > 32);
        }
        begun[subset] = true;
        for (unsigned channel = 0; channel < 4; channel++) {
            unsigned weight = weights[mode->planes == 2 && channel == apart];
            const uint8_t *pair = ends[subset][channel];
            unsigned low = pair[0] << 8 | (srgb ? 0x80 : pair[0]);
            unsigned high = pair[1] << 8 | (srgb ? 0x80 : pair[1]);
            pixels[pixel][channel] = (uint8_t)((low * (64 - weight) + high * weight + 32) >> 14);
        }
    }
    return true;
}

static void decode_block(const uint8_t *block, bool srgb, uint8_t pixels[][4]) {
    size_t index = 0;
    while (index < FF_COUNT(modes) &&
           (*block & ((1U << modes[index].code_bits) - 1)) != modes[index].code) {
        index++;
    }
    uint8_t color[4] = {UINT8_MAX, 0, UINT8_MAX, UINT8_MAX};
    if (index < FF_COUNT(modes)) {
        ff_bits bits = {{block, FF_UASTC_BLOCK_SIZE}, modes[index].code_bits};
        if (index != SOLID_MODE && interpolate(&bits, &modes[index], srgb, pixels)) {
            return;
        }
        for (int channel = 0; index == SOLID_MODE && channel < 4; channel++) {
            color[channel] = (uint8_t)ff_bits_take(&bits, 8);
        }
    }
    for (int pixel = 0; pixel < FF_BLOCK_PIXELS; pixel++) {
        memcpy(pixels[pixel], color, sizeof color);
    }
}

typedef struct {
    const uint8_t *blocks;
    bool srgb;
    const ff_raster *raster;
} decoding;

static void decode_row(void *context, size_t row) {
    const decoding *work = context;
    size_t columns = ff_blocks_along(work->raster->width);
    for (size_t column = 0; column < columns; column++) {
        uint8_t pixels[FF_BLOCK_PIXELS][4];
        decode_block(work->blocks + FF_UASTC_BLOCK_SIZE * (row * columns + column), work->srgb,
                     pixels);
        for (size_t pixel = 0; pixel < FF_BLOCK_PIXELS; pixel++) {
            uint8_t *to = ff_block_pixel(work->raster, column, row, pixel);
            if (to) {
                memcpy(to, pixels[pixel], sizeof *pixels);
            }
        }
    }
}

void ff_uastc_decode(const uint8_t *blocks, bool srgb, const ff_raster *raster) {
    ff_parallel_for(ff_blocks_along(raster->height), decode_row, &(decoding){blocks, srgb, raster});
}
