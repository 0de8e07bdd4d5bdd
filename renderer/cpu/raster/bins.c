#include "renderer/cpu/raster/bins.h"

#include <stdlib.h>

// Counts each tile's pieces, or with `pieces` fills their lists from the end backwards.
FF_INLINE void go_through(const ff_visible *visible, const ff_tiling *tiling, uint32_t buckets,
                          size_t *starts, uint32_t *pieces) {
    for (size_t at = visible->order.count; at-- > 0;) {
        uint32_t index = buckets ? visible->order.items[at].index : (uint32_t)at + 1;
        const ff_piece_of_item *piece = &visible->pieces.items[index];
        const ff_batch_key *key = &visible->seen.items[piece->seen].batch->key;
        if (buckets ? !(buckets >> key->bucket & 1) : !key->visualize) {
            continue;
        }
        for (int32_t y = piece->top >> tiling->height_bits;
             y << tiling->height_bits < piece->bottom; y++) {
            for (int32_t x = piece->left >> tiling->width_bits;
                 x << tiling->width_bits < piece->right; x++) {
                size_t *start = &starts[y * tiling->across + x];
                if (pieces) {
                    pieces[--*start] = index;
                } else {
                    ++*start;
                }
            }
        }
    }
}

bool ff_bins_fill(ff_bins *bins, const ff_visible *visible, const ff_tiling *tiling,
                  uint32_t buckets) {
    size_t tiles = (size_t)tiling->count;
    if (!ff_array_reserve(&bins->starts, tiles + 1)) {
        return false;
    }
    size_t *starts = bins->starts.items;
    memset(starts, 0, (tiles + 1) * sizeof *starts);
    if (buckets ? visible->buckets & buckets : visible->visualized) {
        go_through(visible, tiling, buckets, starts, NULL);
    }
    for (size_t tile = 1; tile <= tiles; tile++) {
        starts[tile] += starts[tile - 1];
    }
    if (!ff_array_reserve(&bins->pieces, starts[tiles] + 1)) {
        return false;
    }
    if (starts[tiles]) {
        go_through(visible, tiling, buckets, starts, bins->pieces.items);
    }
    return true;
}

void ff_bins_free(ff_bins *bins) {
    free(bins->starts.items);
    free(bins->pieces.items);
}
