// Mip chains. Each texel is the mean of the area that it covers in the level above.
#include "protocol/pack.h"

#include <pthread.h>
#include <string.h>

#include "protocol/base/half.h"
#include "protocol/base/parallel.h"
#include "protocol/pack/spread.h"

// Light is summed in fixed point, with enough bits that every sRGB byte survives the round trip.
enum { LIGHT_STEPS = 1 << 14, BAND_TEXELS = 1 << 17 };

static uint16_t light_of_byte[256];
static uint8_t byte_of_light[LIGHT_STEPS];

static void fill_tables(void) {
    for (int byte = 0; byte < 256; byte++) {
        light_of_byte[byte] =
            (uint16_t)lrintf(ff_srgb_to_linear(byte / 255.0F) * (LIGHT_STEPS - 1));
    }
    for (int light = 0; light < LIGHT_STEPS; light++) {
        byte_of_light[light] =
            (uint8_t)lrintf(ff_linear_to_srgb(light / (LIGHT_STEPS - 1.0F)) * 255);
    }
}

// One level, made from the one above it in bands of rows.
typedef struct {
    ff_texel_format format;
    bool by_alpha; // a texel's colour counts as much as it covers
    const void *source;
    size_t source_width, source_height;
    void *target;
    size_t width, height;
    size_t band_rows;
} reduction;

static void halve_linear(const uint8_t *top, const uint8_t *bottom, uint8_t *restrict out,
                         size_t width) {
    for (size_t x = 0; x < width; x++) {
        for (size_t channel = 0; channel < 4; channel++) {
            size_t at = 8 * x + channel;
            out[4 * x + channel] = (top[at] + top[at + 4] + bottom[at] + bottom[at + 4] + 2) >> 2;
        }
    }
}

static void halve_srgb(const uint8_t *top, const uint8_t *bottom, uint8_t *restrict out,
                       size_t width) {
    for (size_t x = 0; x < width; x++, top += 8, bottom += 8, out += 4) {
        for (int channel = 0; channel < 3; channel++) {
            int sum = light_of_byte[top[channel]] + light_of_byte[top[channel + 4]] +
                      light_of_byte[bottom[channel]] + light_of_byte[bottom[channel + 4]];
            out[channel] = byte_of_light[(sum + 2) >> 2];
        }
        out[3] = (top[3] + top[7] + bottom[3] + bottom[7] + 2) >> 2;
    }
}

// The texels, from twice `place` on, that a texel covers along one axis.
typedef struct {
    size_t count;
    float weights[3];
} footprint;

static footprint footprint_of(size_t place, size_t source_side) {
    if (source_side == 1) {
        return (footprint){1, {1}};
    }
    if (source_side % 2 == 0) {
        return (footprint){2, {0.5F, 0.5F}};
    }
    size_t side = source_side / 2;
    float share = 1.0F / (float)source_side;
    return (footprint){
        3, {(float)(side - place) * share, (float)side * share, (float)(place + 1) * share}};
}

static inline float load(const reduction *level, size_t texel, size_t channel) {
    if (level->format == FF_TEXELS_RGBA16F) {
        return ff_half_to_float(((const uint16_t *)level->source)[4 * texel + channel]);
    }
    uint8_t byte = ((const uint8_t *)level->source)[4 * texel + channel];
    return level->format == FF_TEXELS_SRGBA8 && channel < 3 ? light_of_byte[byte] : byte;
}

static inline void store(const reduction *level, size_t texel, size_t channel, float value) {
    if (level->format == FF_TEXELS_RGBA16F) {
        ((uint16_t *)level->target)[4 * texel + channel] = ff_float_to_half(value);
        return;
    }
    int rounded = (int)(value + 0.5F); // NOLINT(bugprone-incorrect-roundings): never negative
    bool srgb = level->format == FF_TEXELS_SRGBA8 && channel < 3;
    ((uint8_t *)level->target)[4 * texel + channel] = srgb ? byte_of_light[rounded] : rounded;
}

static void reduce_any_row(const reduction *level, size_t y) {
    footprint rows = footprint_of(y, level->source_height);
    for (size_t x = 0; x < level->width; x++) {
        footprint columns = footprint_of(x, level->source_width);
        float sum[4] = {0};
        float covered[3] = {0};
        for (size_t row = 0; row < rows.count; row++) {
            for (size_t column = 0; column < columns.count; column++) {
                size_t texel = (2 * y + row) * level->source_width + 2 * x + column;
                float weight = rows.weights[row] * columns.weights[column];
                for (size_t channel = 0; channel < 4; channel++) {
                    sum[channel] += weight * load(level, texel, channel);
                }
                for (size_t channel = 0; level->by_alpha && channel < 3; channel++) {
                    covered[channel] +=
                        weight * load(level, texel, 3) * load(level, texel, channel);
                }
            }
        }
        for (size_t channel = 0; level->by_alpha && sum[3] > 0 && channel < 3; channel++) {
            sum[channel] = covered[channel] / sum[3];
        }
        for (size_t channel = 0; channel < 4; channel++) {
            store(level, y * level->width + x, channel, sum[channel]);
        }
    }
}

static void reduce_band(void *context, size_t band) {
    const reduction level = *(const reduction *)context;
    bool even = level.source_width % 2 == 0 && level.source_height % 2 == 0;
    size_t end = FF_MIN((band + 1) * level.band_rows, level.height);
    for (size_t y = band * level.band_rows; y < end; y++) {
        if (!even || level.by_alpha || level.format == FF_TEXELS_RGBA16F) {
            reduce_any_row(&level, y);
            continue;
        }
        size_t stride = 4 * level.source_width;
        const uint8_t *top = (const uint8_t *)level.source + 2 * y * stride;
        uint8_t *out = (uint8_t *)level.target + 4 * y * level.width;
        if (level.format == FF_TEXELS_SRGBA8) {
            halve_srgb(top, top + stride, out, level.width);
        } else {
            halve_linear(top, top + stride, out, level.width);
        }
    }
}

static uint8_t least_alpha(const ff_texture *texture) {
    size_t size = 4 * (size_t)texture->width * texture->height;
    if (texture->format == FF_TEXELS_RGBA16F) {
        const uint16_t *halves = texture->levels[0];
        float least = 1;
        for (size_t at = 3; at < size; at += 4) {
            least = FF_MIN(least, ff_half_to_float(halves[at]));
        }
        return (uint8_t)(FF_MAX(least, 0) * 255);
    }
    const uint8_t *bytes = texture->levels[0];
    uint8_t least = UINT8_MAX;
    for (size_t at = 3; at < size; at += 4) {
        least = FF_MIN(least, bytes[at]);
    }
    return least;
}

static bool add_levels(ff_texture *texture, bool by_alpha, ff_arena *arena, ff_error *error) {
    static pthread_once_t tables_filled = PTHREAD_ONCE_INIT;
    pthread_once(&tables_filled, fill_tables);
    texture->level_count = 1;
    reduction level = {texture->format, by_alpha, .width = texture->width,
                       .height = texture->height};
    while ((level.width > 1 || level.height > 1) && texture->level_count < FF_MAX_LEVELS) {
        level.source = texture->levels[texture->level_count - 1];
        level.source_width = level.width;
        level.source_height = level.height;
        level.width = FF_MAX(1, level.width / 2);
        level.height = FF_MAX(1, level.height / 2);
        level.target =
            ff_arena_array(arena, level.width * level.height, ff_texel_size(level.format));
        if (!level.target) {
            return ff_fail_memory(error);
        }
        level.band_rows = BAND_TEXELS / level.width + 1;
        ff_parallel_for((level.height + level.band_rows - 1) / level.band_rows, reduce_band,
                        &level);
        if (by_alpha && !ff_spread_color(level.target, level.format, level.width, level.height)) {
            return ff_fail_memory(error);
        }
        texture->levels[texture->level_count++] = level.target;
    }
    return true;
}

bool ff_texture_prepare(ff_texture *texture, ff_arena *arena, ff_error *error) {
    texture->least_alpha = least_alpha(texture);
    return add_levels(texture, false, arena, error);
}

bool ff_texture_add_coverage(ff_texture *texture, ff_arena *arena, ff_error *error) {
    if (texture->least_alpha == UINT8_MAX) {
        return true;
    }
    ff_texture *twin = FF_NEW(arena, ff_texture, 1);
    if (!twin) {
        return ff_fail_memory(error);
    }
    *twin = *texture;
    if (texture->least_alpha == 0) {
        size_t size = (size_t)texture->width * texture->height * ff_texel_size(texture->format);
        void *texels = ff_arena_array(arena, size, 1);
        if (!texels || !ff_spread_color(memcpy(texels, texture->levels[0], size), texture->format,
                                        texture->width, texture->height)) {
            return ff_fail_memory(error);
        }
        twin->levels[0] = texels;
    }
    if (!add_levels(twin, true, arena, error)) {
        return false;
    }
    texture->for_coverage = twin;
    return true;
}

bool ff_texture_lay_in_strips(ff_texture *texture, ff_arena *arena, ff_error *error) {
    for (; texture; texture = (ff_texture *)texture->for_coverage) {
        size_t starts[FF_MAX_LEVELS + 1] = {0};
        for (uint32_t level = 0; level < texture->level_count; level++) {
            starts[level + 1] =
                starts[level] + ff_strip_count(FF_MAX(texture->width >> level, 1)) *
                                    ff_strip_texels(FF_MAX(texture->height >> level, 1));
        }
        uint32_t *strips = FF_NEW(arena, uint32_t, starts[texture->level_count]);
        if (!strips) {
            return ff_fail_memory(error);
        }
        for (uint32_t level = 0; level < texture->level_count; level++) {
            const size_t width = FF_MAX(texture->width >> level, 1);
            ff_rows_to_strips(texture->levels[level], width, FF_MAX(texture->height >> level, 1), 0,
                              ff_strip_count(width), strips + starts[level]);
            texture->levels[level] = strips + starts[level];
        }
        texture->in_strips = true;
        if (texture->for_coverage) {
            texture->for_coverage = ff_arena_copy(arena, texture->for_coverage, sizeof *texture);
            if (!texture->for_coverage) {
                return ff_fail_memory(error);
            }
        }
    }
    return true;
}
