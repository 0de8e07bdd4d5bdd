// Finds the nearest surface at one sample of each pixel.
#pragma once

#include "renderer/cpu/draw/workshop.h"

typedef struct {
    const ff_visible *visible;
    uint32_t buckets;
    ff_float2 offset; // of the sample from its pixel's centre
    float wire_width; // of the edges that stand in for triangles; 0: their faces
    bool
        casting; // only where they stop `least_alpha` of the light; else where they have that alpha
    float least_alpha;
} ff_surface_query;

// Readies the tools' rasteriser for a tile.
void ff_aim_raster(ff_tools *tools, const ff_surface_query *query, const ff_surfaces *target,
                   ff_area tile);
// Drops the fragments of the tools' list at which their surface is not there. False, like the rest,
// if there is no memory.
bool ff_keep_present(ff_tools *tools, const ff_surface_query *query);
// Draws pieces with the rasteriser as it is aimed.
bool ff_draw_pieces(ff_tools *tools, const ff_surface_query *query, ff_piece_list pieces);

bool ff_borrow_surfaces(ff_pool *pool, const ff_frustum *frustum, bool numbered,
                        ff_surfaces *surfaces);
void ff_give_surfaces_back(ff_pool *pool, ff_surfaces *surfaces);
// Fills `target`, starting from `under` if that is not NULL. `bins` is working memory.
bool ff_find_surfaces(ff_workshop *workshop, ff_bins *bins, const ff_surface_query *query,
                      const ff_surfaces *under, const ff_surfaces *target);

// Draws a depth map of what casts shadows, on the calling thread, and adds to `triangles`. If the
// view has an area, that lies within one tile and holds whole vectors, and the rest is left as it
// is.
bool ff_draw_depth_map(ff_tools *tools, ff_cull_query view, float least_opacity,
                       const ff_surfaces *map, _Atomic uint64_t *triangles);

// Sets the tools' list to a fragment for each pixel of a canvas's tile, in the canvas's order.
bool ff_list_surfaces(ff_tools *tools, const ff_surfaces *surfaces, ff_area area, bool *any);
