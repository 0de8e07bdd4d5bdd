// After Debevec's "A Median Cut Algorithm for Light Probe Sampling", but always splitting the patch
// that would smear the most light over the widest angle, so that a sun takes one patch, not half.
#include "renderer/prepare/sky_patches.h"

#include <stdlib.h>

#include "protocol/base/half.h"

enum { COLUMNS = 128, ROWS = 64 };
static const double EVEN_SHARE = 0.5; // of the mean radiance, added so that dark parts get patches

typedef struct {
    ff_sky_patch cells[ROWS][COLUMNS];
    double weights[ROWS][COLUMNS];
    double total; // brightness
} sky;

typedef struct {
    int low[2], high[2]; // columns, then rows; `high` is past the end
    double error;
    ff_sky_patch patch;
} region;

static ff_vec3 read_texel(const ff_stage_environment *environment, size_t x, size_t y) {
    ff_vec3 light;
    for (size_t channel = 0; channel < 3; channel++) {
        if (environment->rgbp) {
            const uint8_t *texel = ff_texel_at(environment->atlas, 0, x, y);
            light.at[channel] = pow(texel[channel] / 255.0 * (8 - 7 * texel[3] / 255.0), 2);
        } else {
            const uint16_t *texel = ff_texel_at(environment->atlas, 0, x, y);
            light.at[channel] = fmax(ff_half_to_float(texel[channel]), 0);
        }
    }
    return light;
}

// The mean of the texels of the atlas's sharpest section that a cell covers.
static ff_vec3 read_cell(const ff_stage_environment *environment, int column, int row) {
    const ff_texture *atlas = environment->atlas;
    double border = atlas->width / 512.0;
    double across = (atlas->width - 2 * border) / COLUMNS;
    double down = (atlas->height / 2.0 - 2 * border) / ROWS;
    size_t left = (size_t)(border + column * across);
    size_t top = (size_t)fmax(border + row * down, 0);
    size_t right = FF_MAX((size_t)(border + (column + 1) * across), left + 1);
    size_t bottom = FF_MAX((size_t)fmax(border + (row + 1) * down, 0), top + 1);
    ff_vec3 sum = {{0, 0, 0}};
    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            sum = ff_add(sum, read_texel(environment, x, FF_MIN(y, atlas->height - 1)));
        }
    }
    return ff_scale(sum, 1.0 / (double)((right - left) * (bottom - top)));
}

static double brightness(ff_vec3 light) {
    return light.x + light.y + light.z;
}

static void read_sky(const ff_stage_environment *environment, sky *out) {
    out->total = 1e-12;
    for (int row = 0; row < ROWS; row++) {
        double latitude = M_PI * (0.5 - (row + 0.5) / ROWS);
        double solid_angle = cos(latitude) * (2 * M_PI / COLUMNS) * (M_PI / ROWS);
        for (int column = 0; column < COLUMNS; column++) {
            double turn = 2 * M_PI * ((column + 0.5) / COLUMNS - 0.5);
            out->cells[row][column] = (ff_sky_patch){
                FF_VEC3(cos(latitude) * cos(turn), sin(latitude), cos(latitude) * sin(turn)),
                ff_scale(read_cell(environment, column, row), solid_angle), solid_angle};
            out->total += brightness(out->cells[row][column].light);
        }
    }
    for (int at = 0; at < ROWS * COLUMNS; at++) {
        const ff_sky_patch *cell = &out->cells[at / COLUMNS][at % COLUMNS];
        out->weights[at / COLUMNS][at % COLUMNS] =
            brightness(cell->light) / out->total + EVEN_SHARE * cell->solid_angle / (4 * M_PI);
    }
}

static void measure(const sky *source, region *part) {
    ff_sky_patch sum = {.solid_angle = 0};
    double weight = 0;
    for (int row = part->low[1]; row < part->high[1]; row++) {
        for (int column = part->low[0]; column < part->high[0]; column++) {
            const ff_sky_patch *cell = &source->cells[row][column];
            sum.to_light =
                ff_add(sum.to_light, ff_scale(cell->to_light, source->weights[row][column]));
            sum.light = ff_add(sum.light, cell->light);
            sum.solid_angle += cell->solid_angle;
            weight += source->weights[row][column];
        }
    }
    // The weight times the angle over which it is spread.
    sum.radius = 2 * sqrt(fmax(1 - ff_length(sum.to_light) / weight, 0));
    part->error = weight * sum.radius;
    sum.share = brightness(sum.light) / source->total;
    sum.to_light = ff_normalize(sum.to_light);
    part->patch = sum;
}

// Halves `part` across its longer side, and puts the second half in `rest`.
static void split(const sky *source, region *part, region *rest) {
    double latitude = M_PI * (0.5 - (part->low[1] + part->high[1]) / 2.0 / ROWS);
    int columns = part->high[0] - part->low[0];
    int rows = part->high[1] - part->low[1];
    int axis = columns == 1 || (rows > 1 && rows > columns * cos(latitude));
    *rest = *part;
    part->high[axis] = rest->low[axis] = (part->low[axis] + part->high[axis]) / 2;
    measure(source, part);
    measure(source, rest);
}

static void insert_by_light(ff_sky_patch *patches, size_t count, ff_sky_patch patch) {
    for (; count && brightness(patches[count - 1].light) < brightness(patch.light); count--) {
        patches[count] = patches[count - 1];
    }
    patches[count] = patch;
}

bool ff_cut_sky(const ff_stage_environment *environment, ff_sky_patch *patches, size_t count) {
    sky *source = malloc(sizeof *source);
    if (!source) {
        return false;
    }
    read_sky(environment, source);
    region parts[FF_MOST_SKY_PATCHES] = {{.high = {COLUMNS, ROWS}}};
    for (size_t made = 1; made < count; made++) {
        region *worst = parts;
        for (size_t at = 1; at < made; at++) {
            worst = parts[at].error > worst->error ? &parts[at] : worst;
        }
        split(source, worst, &parts[made]);
    }
    free(source);
    for (size_t at = 0; at < count; at++) {
        insert_by_light(patches, at, parts[at].patch);
    }
    return true;
}
