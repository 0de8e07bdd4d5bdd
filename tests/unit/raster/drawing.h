// Draws a stage with the rasteriser alone, tile by tile.
#pragma once

#include "renderer/cpu/raster/bins.h"
#include "renderer/cpu/raster/raster.h"
#include "tests/unit/stages.h"

typedef enum { DEPTHS_ALONE, DEPTHS_AND_NUMBERS, EVERY_FRAGMENT } result_kind;

typedef struct {
    ff_geometry geometry;
    ff_visible visible;
    ff_surfaces target;
    ff_fragments list;
} drawing;

// A tile's sides are 2 to the power of `tile_bits`. The stage must outlast the drawing.
void draw(drawing *out, const ff_stage *stage, const ff_frustum *frustum, result_kind kind,
          const int tile_bits[2]);
void drawing_free(drawing *drawn);

// The triangle, line or point of its mesh that a number stands for.
uint32_t element_of(const drawing *drawn, int32_t number);

static inline int32_t column_of(int32_t place) {
    return place & FF_PLACE_MASK;
}

static inline int32_t row_of(int32_t place) {
    return place >> FF_PLACE_BITS;
}

// At the origin. It has no far plane in perspective.
ff_frustum frustum_of(uint32_t width, uint32_t height, bool orthographic);
// The point in the camera's space that lands there.
ff_vec3 point_at(const ff_frustum *frustum, double x, double y, double z);
