// What the rasteriser draws into, how, and the triangles that it holds back.
#pragma once

#include "renderer/cpu/raster/cull.h"
#include "renderer/cpu/raster/fragments.h"

// The nearest surface at each pixel. Rows hold whole vectors.
typedef struct {
    float *depths;
    int32_t *numbers; // NULL: depths alone
    int32_t stride;
} ff_surfaces;

// How a piece's triangles are drawn. Points and lines are drawn as they are, but for
// FF_DRAW_NORMALS.
typedef enum {
    FF_DRAW_FACES,
    FF_DRAW_WIRES,        // their edges
    FF_DRAW_RAISED_WIRES, // the same, a little before their faces
    FF_DRAW_NORMALS       // a line from each corner, as `visualize` asks
} ff_drawing;

// Set the members up to `list` after ff_raster_flush, and leave the rest zero at first.
typedef struct {
    const ff_visible *visible;
    ff_raster_camera camera;
    ff_surfaces target;
    ff_area
        tile; // its left is a whole number of vectors, and its sides are at most FF_LARGEST_TILE
    ff_drawing drawing;
    float wire_width;
    // If it is set, the target is only read, and all that is not behind it is added here.
    ff_fragments *list;

    bool failed; // there was no memory for the list
    // Triangles that wait for a vector of them: each corner's x, y and depth, and their numbers.
    uint32_t waiting;
    float corners[3][3][2 * FF_LANES];
    int32_t numbers[2 * FF_LANES];
} ff_raster;

FF_INLINE size_t ff_index_of_place(const ff_surfaces *target, int32_t place) {
    return (size_t)(place >> FF_PLACE_BITS) * (size_t)target->stride +
           (size_t)(place & FF_PLACE_MASK);
}

// Writes those of a list's fragments to the target that are the nearest.
void ff_raster_write(const ff_surfaces *target, const ff_fragments *list);
