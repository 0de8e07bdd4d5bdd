#include "renderer/rays/grid.h"

#include <stdlib.h>

enum { MOST_UNDIVIDED = 2048, INSTANCES_A_CELL = 256, SIDE = 16, SAMPLES = 63 };

static int compare_floats(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

// From the quartiles of some centres, which a few that lie far off do not move.
static void measure_spread(ff_ray_instance_list instances, ff_vec3 *middle, ff_vec3 *size) {
    for (int axis = 0; axis < 3; axis++) {
        float values[SAMPLES];
        for (size_t at = 0; at < SAMPLES; at++) {
            // Steps of the golden ratio keep out of step with rows of instances.
            double share = fmod((double)(at + 1) * (sqrt(5) - 1) / 2, 1);
            values[at] = instances.items[(size_t)(share * (double)instances.count)].centre[axis];
        }
        qsort(values, SAMPLES, sizeof *values, compare_floats);
        middle->at[axis] = values[SAMPLES / 2];
        size->at[axis] = 2.0 * (values[3 * SAMPLES / 4] - values[SAMPLES / 4]);
    }
}

static double count_cells(ff_vec3 size, double side) {
    return fmax(size.x / side, 1) * fmax(size.y / side, 1) * fmax(size.z / side, 1);
}

ff_instance_grid ff_choose_instance_grid(ff_ray_instance_list instances) {
    if (instances.count <= MOST_UNDIVIDED) {
        return (ff_instance_grid){1};
    }
    ff_vec3 middle;
    ff_vec3 size;
    measure_spread(instances, &middle, &size);
    int exponent;
    frexp(fmax(size.x, fmax(size.y, size.z)) / SIDE, &exponent);
    while (count_cells(size, ldexp(1, exponent)) * INSTANCES_A_CELL > (double)instances.count) {
        exponent++;
    }
    ff_instance_grid grid = {(size_t)SIDE * SIDE * SIDE, ldexp(1, -exponent)};
    for (int axis = 0; axis < 3; axis++) {
        // A level of instances at 0 then lies within its cells, and not between two layers.
        grid.corner[axis] = round(middle.at[axis] * grid.cells_a_metre) - (SIDE + 1) / 2.0;
    }
    return grid;
}

size_t ff_grid_cell_of(const ff_instance_grid *grid, const ff_ray_instance *instance) {
    size_t cell = 0;
    for (int axis = 0; grid->cell_count > 1 && axis < 3; axis++) {
        double place = instance->centre[axis] * grid->cells_a_metre - grid->corner[axis];
        cell = cell * SIDE + (size_t)FF_CLAMP(place, 0, SIDE - 1);
    }
    return cell;
}
