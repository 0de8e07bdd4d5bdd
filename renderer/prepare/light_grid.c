#include "renderer/prepare/light_grid.h"

#include <stdlib.h>
#include <string.h>

enum { TILES_ALONG = 32, LEAST_CELL_PIXELS = 8, SLICES = 24 };
static const double SLICED_RATIO = 128; // of the farthest distance to the first slice's
static const double DEPTH_MARGIN = 1.001;
static const double PIXEL_MARGIN = 1; // for samples off the pixel's centre

// Cells in a row that one light may reach.
struct ff_cell_span {
    uint32_t first, count, light;
};

typedef struct {
    ff_light_grid *grid;
    const ff_frustum *frustum;
    double depths[SLICES + 1];
} builder;

// The tiles along one axis that the stretch from `low` to `high` metres may touch between two
// distances. False if there are none.
static bool tile_range(const builder *state, int axis, double low, double high,
                       const double depths[2], int range[2]) {
    const ff_frustum *frustum = state->frustum;
    if (!frustum->orthographic) {
        low /= depths[low > 0];
        high /= depths[high < 0];
    }
    double focal = axis ? frustum->fy : frustum->fx;
    double centre = (axis ? frustum->cy : frustum->cx) + 0.5;
    low = fmax(floor((low * focal + centre - PIXEL_MARGIN) / state->grid->cell_pixels), 0);
    high = fmin(floor((high * focal + centre + PIXEL_MARGIN) / state->grid->cell_pixels),
                state->grid->cells[axis] - 1);
    range[0] = low <= high ? (int)low : 0;
    range[1] = low <= high ? (int)high : -1;
    return low <= high;
}

// Tests the sphere around a cell against the light's cone.
static bool cone_reaches(const builder *state, const ff_light_volume *light, const double turn[2],
                         int x, int y, const double depths[2]) {
    const ff_frustum *frustum = state->frustum;
    double pixels = state->grid->cell_pixels;
    double half = pixels / 2 + PIXEL_MARGIN;
    ff_vec3 ray = FF_VEC3(((x + 0.5) * pixels - frustum->cx - 0.5) / frustum->fx,
                          ((y + 0.5) * pixels - frustum->cy - 0.5) / frustum->fy, 1);
    double middle = (depths[0] + depths[1]) / 2;
    double deep = (depths[1] - depths[0]) / 2;
    ff_vec3 centre = frustum->orthographic ? FF_VEC3(ray.x, ray.y, middle) : ff_scale(ray, middle);
    double wide = frustum->orthographic ? half : half * depths[1];
    double lean = frustum->orthographic ? 0 : deep;
    double radius = ff_length(FF_VEC3(wide / frustum->fx + lean * fabs(ray.x),
                                      wide / frustum->fy + lean * fabs(ray.y), deep));
    ff_vec3 offset = ff_subtract(centre, light->position);
    double along = ff_dot(offset, light->axis);
    double aside = sqrt(fmax(ff_dot(offset, offset) - along * along, 0));
    return aside * turn[0] - along * turn[1] <= radius;
}

static bool add_slice(builder *state, const ff_light_volume *light, uint32_t number, int slice) {
    ff_light_grid *grid = state->grid;
    ff_vec3 at = light->position;
    const double depths[2] = {fmax(state->depths[slice] / DEPTH_MARGIN, at.z - light->range),
                              fmin(state->depths[slice + 1] * DEPTH_MARGIN, at.z + light->range)};
    if (depths[0] > depths[1]) {
        return true;
    }
    double gap = at.z - FF_CLAMP(at.z, depths[0], depths[1]);
    double radius = sqrt(fmax(light->range * light->range - gap * gap, 0));
    int rows[2];
    int columns[2];
    if (!tile_range(state, 0, at.x - radius, at.x + radius, depths, columns) ||
        !tile_range(state, 1, at.y - radius, at.y + radius, depths, rows)) {
        return true;
    }
    const double turn[2] = {cos(light->angle), sin(light->angle)};
    bool cone = light->angle <= M_PI / 2;
    for (int y = rows[0]; y <= rows[1]; y++) {
        int first = columns[0];
        int last = columns[1];
        while (cone && first <= last && !cone_reaches(state, light, turn, first, y, depths)) {
            first++;
        }
        while (cone && first < last && !cone_reaches(state, light, turn, last, y, depths)) {
            last--;
        }
        struct ff_cell_span *span = ff_array_push(&grid->spans);
        if (!span) {
            return false;
        }
        *span = (struct ff_cell_span){(slice * grid->cells[1] + y) * grid->cells[0] + first,
                                      last + 1 - first, number};
    }
    return true;
}

static bool fill_table(ff_light_grid *grid) {
    size_t cells = (size_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
    grid->table.count = cells + 1;
    for (size_t at = 0; at < grid->spans.count; at++) {
        grid->table.count += grid->spans.items[at].count;
    }
    if (!ff_array_reserve(&grid->table, grid->table.count)) {
        return false;
    }
    // Count, sum to each list's end, then fill backwards, which leaves each list's start.
    uint32_t *table = grid->table.items;
    memset(table, 0, (cells + 1) * sizeof *table);
    for (size_t at = 0; at < grid->spans.count; at++) {
        struct ff_cell_span span = grid->spans.items[at];
        for (uint32_t cell = span.first; cell < span.first + span.count; cell++) {
            table[cell]++;
        }
    }
    table[0] += (uint32_t)cells + 1;
    for (size_t cell = 1; cell <= cells; cell++) {
        table[cell] += table[cell - 1];
    }
    for (size_t at = grid->spans.count; at-- > 0;) {
        struct ff_cell_span span = grid->spans.items[at];
        for (uint32_t cell = span.first; cell < span.first + span.count; cell++) {
            table[--table[cell]] = span.light;
        }
    }
    return true;
}

bool ff_light_grid_build(ff_light_grid *grid, const ff_frustum *frustum, const ff_box *seen,
                         const ff_light_volume *lights, size_t count, uint32_t first_number) {
    uint32_t side = FF_MAX(frustum->width, frustum->height);
    grid->cell_pixels = FF_MAX((side + TILES_ALONG - 1) / TILES_ALONG, LEAST_CELL_PIXELS);
    grid->cells[0] = (int32_t)((frustum->width + grid->cell_pixels - 1) / grid->cell_pixels);
    grid->cells[1] = (int32_t)((frustum->height + grid->cell_pixels - 1) / grid->cell_pixels);
    grid->cells[2] = SLICES;

    // Slice only as far as there are both surfaces and light; the outer slices take the rest.
    double lit = 0;
    for (size_t at = 0; at < count; at++) {
        lit = fmax(lit, lights[at].position.z + lights[at].range);
    }
    double end = fmax(fmin(seen->max.z, frustum->far), frustum->near);
    double farthest = fmax(fmin(end, lit), frustum->near) * DEPTH_MARGIN;
    double nearest = fmax(fmax(frustum->near, seen->min.z), farthest / SLICED_RATIO);
    nearest = fmin(nearest, farthest / 2);
    grid->slice_scale = SLICES / log2(farthest / nearest);
    grid->slice_offset = -log2(nearest) * grid->slice_scale;
    builder state = {grid, frustum, .depths = {frustum->near}};
    for (int slice = 1; slice <= SLICES; slice++) {
        state.depths[slice] = nearest * exp2(slice / grid->slice_scale);
    }

    grid->spans.count = 0;
    for (size_t at = 0; at < count; at++) {
        for (int slice = 0; slice < SLICES; slice++) {
            if (!add_slice(&state, &lights[at], first_number + (uint32_t)at, slice)) {
                return false;
            }
        }
    }
    return fill_table(grid);
}

void ff_light_grid_free(ff_light_grid *grid) {
    free(grid->table.items);
    free(grid->spans.items);
    *grid = (ff_light_grid){0};
}
