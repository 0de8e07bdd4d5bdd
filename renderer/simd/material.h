// Turns interpolated attributes into texels of the G-buffer or lit pixels, for one core PBR
// material.
#pragma once

#include "renderer/simd/facet.h"
#include "renderer/simd/filter.h"
#include "renderer/simd/gbuffer.h"

#ifdef FF_LANES

enum { FF_CORE_MAPS = FF_MAP_EMISSIVE + 1 };

typedef struct {
    const ff_material *source;
    const ff_sampling *sampling; // of its first map; NULL if it has none
    ff_filter_state filters[FF_CORE_MAPS];
    int footprint_of[FF_CORE_MAPS]; // its own slot, or an earlier one with the same filter
    bool emits;
} ff_core_material;

// False unless its maps hold bytes and share their coordinates.
bool ff_core_material_prepare(const ff_material *source, uint8_t sharpen,
                              ff_core_material *material);

// A stretch of a row that shows one facet.
typedef struct ff_run {
    const ff_facet *facet;
    const struct ff_run *next;
    uint16_t x, y, length; // from the facets' origin
} ff_run;

// The target starts at the facets' origin. Their meshes are all `colored`, or none is.
void ff_core_material_fill(const ff_core_material *material, const ff_run *runs, bool colored,
                           const ff_fill_target *target);

#endif
