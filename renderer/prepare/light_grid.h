// Lists, for each cell of a frustum, the lights that may reach it. Cells are square tiles of the
// picture, cut into slices that deepen with distance.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/scene/stage.h"

// The part of a sphere within `angle` radians of `axis`, in the camera's space.
typedef struct {
    ff_vec3 position, axis;
    double range; // may be INFINITY
    double angle; // pi: the whole sphere
} ff_light_volume;

// Starts as {0}.
typedef struct {
    uint32_t cell_pixels;
    int32_t cells[3];                 // across, down and deep; x runs fastest
    double slice_scale, slice_offset; // slice = log2(z) * scale + offset, clamped
    // Cell n's lights are the entries from table[n] up to table[n + 1].
    FF_ARRAY(uint32_t) table;
    FF_ARRAY(struct ff_cell_span) spans;
} ff_light_grid;

// `seen` is around all surfaces, in the camera's space. Lights are numbered from `first_number`.
// False if there is no memory.
bool ff_light_grid_build(ff_light_grid *grid, const ff_frustum *frustum, const ff_box *seen,
                         const ff_light_volume *lights, size_t count, uint32_t first_number);
void ff_light_grid_free(ff_light_grid *grid);
