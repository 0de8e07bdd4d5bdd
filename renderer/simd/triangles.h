// Rasterises a cluster's triangles: small ones in triangles.c, the rest in large_triangle.c.
#pragma once

#include "renderer/cull/projected.h"
#include "renderer/simd/material.h"
#include "renderer/simd/raster.h"

#ifdef FF_LANES

enum { FF_SUBPIXEL_BITS = 8, FF_SUBPIXELS = 1 << FF_SUBPIXEL_BITS };

// What the triangles of one cluster are drawn with.
typedef struct {
    const ff_depth_map *map;
    uint32_t *numbers; // NULL: depth alone
    const ff_seen_mesh *seen;
    const ff_instance_record *instance;
    const ff_core_material *cut_out; // NULL if it is solid

    // The current triangle.
    size_t triangle; // in the mesh
    int32_t number;  // as it is stored
    bool faceted;    // `facet` is set up, which only a cut-out needs
    // The facet's origin. The triangle alone decides it, so that what hides a part of a cut-out
    // does not change how the rest rounds.
    int32_t left, top;
    ff_facet facet;
} ff_pen;

// Returns how many it had to look at.
uint32_t ff_draw_triangles(ff_raster *raster, const ff_raster_query *query,
                           const ff_ranked_cluster *piece);
// Takes any triangle, and clips it if need be.
void ff_draw_large_triangle(ff_pen *pen);
// A mask of those among eight pixels of a row at which the pen's cut-out is solid.
floats ff_cut_out_covers(ff_pen *pen, int32_t x, int32_t y);

// Writes those of eight pixels of a row that are `inside` and the nearest so far. `numbered` and
// `cut` repeat what the pen says, as constants.
KERNEL void paint(ff_pen *pen, bool numbered, bool cut, int32_t x, int32_t y, floats inside,
                  floats depth) {
    size_t at = (size_t)y * pen->map->stride + (size_t)x;
    float *depths = pen->map->depths.items + at;
    floats stored = _mm256_loadu_ps(depths);
    floats nearer = _mm256_cmp_ps(depth, stored, _CMP_GT_OQ);
    floats numbers = numbered ? (floats)_mm256_loadu_ps((const float *)pen->numbers + at) : all(0);
    const ints number = (ints)_mm256_set1_epi32(pen->number);
    if (numbered) {
        nearer = choose((floats)(number < (ints)numbers), at_least(depth, stored), nearer);
    }
    floats shows = both(inside, nearer);
    if (cut && bits_of(shows)) {
        shows = both(shows, ff_cut_out_covers(pen, x, y));
    }
    _mm256_storeu_ps(depths, choose(shows, depth, stored));
    if (numbered) {
        _mm256_storeu_ps((float *)pen->numbers + at, choose(shows, (floats)number, numbers));
    }
}

// Calls a kernel that ends in (..., numbered, cut) with constants that suit the pen.
#define FF_WITH_PEN(kernel, pen, ...)                                                              \
    ((pen)->cut_out   ? kernel(pen, __VA_ARGS__, (pen)->numbers != NULL, true)                     \
     : (pen)->numbers ? kernel(pen, __VA_ARGS__, true, false)                                      \
                      : kernel(pen, __VA_ARGS__, false, false))

#endif
