#include <stdlib.h>

#include "renderer/trace/shading.h"

extern "C" {
#include "renderer/trace/sky_table.h"
}

namespace ff_shading {
namespace {

constexpr int32_t MOST_ROWS = 512;
constexpr int32_t LEAST_ROWS = 16;    // a row then holds whole vectors
constexpr double LEAST_EXCESS = 0.02; // of all the light, for a table to be worth its rays

struct SkyReader : Shading {
    using Shading::Shading;

    // Each cell's brightness.
    FF_FLATTEN void read_cells(int32_t rows, float *cells) {
        for (int32_t y = 0; y < rows; y++) {
            for (int32_t x = 0; x < 2 * rows; x += FF_LANES) {
                vec2 uv = centres_from(x, y) / vec2((float)(2 * rows), (float)rows);
                vec3 light = sky_radiance(panorama_direction(uv), PI / (float)rows);
                store(cells + (ptrdiff_t)y * 2 * rows + x, clamp(total(light), 0, 1e12F).lanes);
            }
        }
    }
};

// The mean over a cell of what is interpolated between the cells' centres.
double mean_in(const float *cells, int32_t rows, int32_t x, int32_t y) {
    static const double WEIGHTS[] = {0.125, 0.75, 0.125};
    const int32_t columns = 2 * rows;
    double mean = 0;
    for (int32_t down = -1; down <= 1; down++) {
        const float *row = cells + (ptrdiff_t)FF_CLAMP(y + down, 0, rows - 1) * columns;
        mean += WEIGHTS[down + 1] *
                (WEIGHTS[0] * row[x > 0 ? x - 1 : columns - 1] + WEIGHTS[1] * row[x] +
                 WEIGHTS[2] * row[x + 1 < columns ? x + 1 : 0]);
    }
    return mean;
}

double row_width(int32_t rows, int32_t y) {
    return __builtin_sin((y + 0.5) * M_PI / rows);
}

double mean_brightness(const float *cells, int32_t rows) {
    double light = 0;
    double area = 0;
    for (int32_t y = 0; y < rows; y++) {
        double sum = 0;
        for (int32_t x = 0; x < 2 * rows; x++) {
            sum += cells[(ptrdiff_t)y * 2 * rows + x];
        }
        light += sum * row_width(rows, y);
        area += 2 * rows * row_width(rows, y);
    }
    return light / area;
}

// Turns the weights from `shares`[1] on into where each ends, and returns their sum.
double accumulate(float *shares, int32_t count) {
    double all_weight = 0;
    for (int32_t at = 1; at <= count; at++) {
        all_weight += shares[at];
    }
    double weight = 0;
    shares[0] = 0;
    for (int32_t at = 1; at <= count; at++) {
        weight += shares[at];
        shares[at] = all_weight > 0 ? (float)(weight / all_weight) : 1;
    }
    return all_weight;
}

// False if the sky is even.
bool share_out(const float *cells, ff_sky_table *table) {
    const int32_t rows = table->rows;
    const double mean = mean_brightness(cells, rows);
    for (int32_t y = 0; y < rows; y++) {
        float *shares = table->cell_shares + (ptrdiff_t)y * (2 * rows + 1);
        for (int32_t x = 0; x < 2 * rows; x++) {
            shares[x + 1] = (float)FF_MAX(mean_in(cells, rows, x, y) - mean, 0);
        }
        table->row_shares[y + 1] = (float)(accumulate(shares, 2 * rows) * row_width(rows, y));
    }
    return accumulate(table->row_shares, rows) > LEAST_EXCESS * mean * 4 * rows * rows / M_PI;
}

} // namespace
} // namespace ff_shading

using namespace ff_shading;

bool ff_sky_table_build(ff_sky_table *table, const ff_lighting *lighting) {
    ff_lighting alone = *lighting;
    alone.view = {};
    alone.view.to_environment[0].x = alone.view.to_environment[1].y = 1;
    alone.view.to_environment[2].z = alone.view.environment_intensity = 1;
    alone.view.panorama_rows = lighting->view.panorama_rows;
    const int32_t source_rows = lighting->features & FF_PANORAMA
                                    ? lighting->panorama.layout.height
                                    : lighting->atlas.layout.height / 2;
    const int32_t rows = FF_CLAMP(source_rows, LEAST_ROWS, MOST_ROWS) / LEAST_ROWS * LEAST_ROWS;
    ff_sky_table_free(table);
    float *cells = (float *)malloc(sizeof(float) * 2 * rows * rows);
    float *shares = (float *)malloc(sizeof(float) * (rows + 1 + rows * (2 * rows + 1)));
    if (!cells || !shares) {
        free(cells);
        free(shares);
        return false;
    }
    SkyReader(ff_local_lighting{&alone}).read_cells(rows, cells);
    *table = {rows, shares, shares + rows + 1};
    if (!share_out(cells, table)) {
        ff_sky_table_free(table);
        table->rows = rows;
    }
    free(cells);
    return true;
}

void ff_sky_table_free(ff_sky_table *table) {
    free(table->row_shares);
    *table = {};
}
