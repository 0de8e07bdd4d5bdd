// Finds the pixels that pieces cover, within one tile.
//
// It follows a GPU's rules: corners snap to 1/256 of a pixel, and a centre that lies on an edge
// belongs to one of its two triangles. What a triangle gives a pixel depends on neither the tile
// nor on what was drawn before, so a picture is the same however it is cut up and whatever is
// passed over.
#pragma once

#include "renderer/cpu/raster/state.h"

// Empties the tile of the target.
void ff_raster_clear(const ff_raster *raster);
// Its pixels are there after the next ff_raster_flush at the latest.
void ff_raster_draw(ff_raster *raster, uint32_t piece);
// The same for each in turn, but faster.
void ff_raster_draw_each(ff_raster *raster, const uint32_t *pieces, size_t count);
void ff_raster_flush(ff_raster *raster);
