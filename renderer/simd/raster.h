// Finds the nearest triangle at every pixel on the CPU, in place of llvmpipe, which spends most of
// its time on setting triangles up.
//
// It follows a device's rules: corners snap to 1/256 of a pixel, a centre that lies on an edge
// belongs to one of its two triangles, and of surfaces at equal depth the first in the plan shows.
// Clusters are drawn from near to far, and hidden ones are passed over; neither changes a pixel.
#pragma once

#include "renderer/cull/cull.h"

// Starts as {0}.
typedef struct {
    ff_culler culler;
    ff_draw_list list;
    ff_depth_map map;
    // If asked for, in the rows of `map`: 0 where nothing shows, else 1 + the number in `list`.
    FF_ARRAY(uint32_t) numbers;
    uint64_t triangles; // in the clusters that were not hidden
} ff_raster;

typedef struct {
    const ff_stage *stage;
    const ff_plan *plan;
    const ff_projection *projection;
    uint8_t sharpen; // mip levels to go finer by, for cut-outs
    bool numbered;
} ff_raster_query;

// It takes solid and cut-out triangles that gbuffer.h can fill. ff_depth_map_suits must hold as
// well.
bool ff_raster_can_draw(const ff_plan *plan);
// False if there is no memory.
bool ff_raster_draw(ff_raster *raster, const ff_raster_query *query);
// Whether nothing shows.
bool ff_raster_is_empty(const ff_raster *raster);
// Writes each pixel's item, or else its element, as FF_LAYER_ITEM and FF_LAYER_ELEMENT have them.
void ff_raster_identify(const ff_raster *raster, bool elements, uint32_t *pixels,
                        size_t row_pixels);
void ff_raster_free(ff_raster *raster);
