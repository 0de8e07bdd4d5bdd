// A picture cut into tiles, and the pieces that may reach each.
#pragma once

#include "renderer/cpu/raster/cull.h"

// Tiles are numbered by rows, and their sides are powers of two.
typedef struct {
    int32_t width, height; // of the picture
    int width_bits, height_bits;
    int32_t across, count;
} ff_tiling;

static inline ff_tiling ff_tiling_of(int32_t width, int32_t height, int width_bits,
                                     int height_bits) {
    int32_t across = ((width - 1) >> width_bits) + 1;
    return (ff_tiling){width,       height, width_bits,
                       height_bits, across, across * (((height - 1) >> height_bits) + 1)};
}

static inline ff_area ff_tile_area(const ff_tiling *tiling, size_t tile) {
    int32_t left = (int32_t)tile % tiling->across << tiling->width_bits;
    int32_t top = (int32_t)tile / tiling->across << tiling->height_bits;
    return (ff_area){left, top, FF_MIN(left + (1 << tiling->width_bits), tiling->width),
                     FF_MIN(top + (1 << tiling->height_bits), tiling->height)};
}

// Starts as {0}.
typedef struct {
    FF_ARRAY(size_t) starts; // tile n's pieces are those from starts[n] up to starts[n + 1]
    FF_ARRAY(uint32_t) pieces;
} ff_bins;

typedef FF_LIST(uint32_t) ff_piece_list;

// Takes the pieces of these buckets in the order of `visible`, or if `buckets` is 0 those that have
// `visualize` in the order of their numbers. False if there is no memory.
bool ff_bins_fill(ff_bins *bins, const ff_visible *visible, const ff_tiling *tiling,
                  uint32_t buckets);
void ff_bins_free(ff_bins *bins);

static inline ff_piece_list ff_bin_of(const ff_bins *bins, size_t tile) {
    const size_t *starts = bins->starts.items;
    return (ff_piece_list){bins->pieces.items + starts[tile], starts[tile + 1] - starts[tile]};
}
