// What the shading source reads beside a material, on the CPU. For C and C++.
#pragma once

#include "renderer/cpu/lanes/plane.h"
#include "renderer/cpu/texture/sampler.h"
#include "renderer/prepare/records.h"

// A shadow map is cut into square pages, which overlap so that any 4 x 4 texels lie in one.
enum { FF_PAGE_SIDE = 64, FF_PAGE_STEP = FF_PAGE_SIDE - 4 };

// The pages of one light's maps, each map's by rows. A page holds nearness.
typedef struct {
    const float **pages; // NULL until it is first wanted; read and written atomically
    int32_t across;      // and down
    int32_t blank;       // a page that is always there
    int32_t starts[2]
                  [16]; // for x and y, and each map: where its first texel lies in its first page
} ff_page_table;

typedef struct {
    ff_planes relief, occlusion, hidden; // as shaders/lib/openness.glsl has them
} ff_openness;

// A tile's way into the backdrop of an ff_overview.
typedef struct {
    ff_sampler sampler;
    ff_float2 scale, offset; // from the tile's uv to its own
    float first_level;       // of the tile's backdrop, that is as coarse as its finest
    float reach;             // in pixels, of the tile's own backdrop; 0: that serves alone
} ff_far_backdrop;

typedef struct {
    uint32_t features;
    ff_view_record view;
    ff_effects_record effects;
    const ff_lamp_record *lamps;
    uint32_t lamp_count;

    const ff_shadow_record *shadows;
    const ff_page_table *page_tables; // beside them
    // Makes a page that the table lacks, with the calling thread's `tools`.
    const float *(*find_page)(void *pages, void *tools, int shadow, int32_t page);
    void *pages;

    ff_sampler atlas, panorama, backdrop;
    ff_far_backdrop far_backdrop;
    ff_openness openness;
    ff_planes contact;
} ff_lighting;

// The lamps that may reach some pixels, and what else lighting them takes from its thread.
typedef struct {
    const ff_lighting *lighting;
    const uint32_t *lamps;
    uint32_t lamp_count;
    void *tools;
} ff_local_lighting;

// Lists the lamps whose range reaches a box, which is given by a vector of points for each corner.
// Returns how many there are.
uint32_t ff_lamps_reaching(const ff_lighting *lighting, const floats low[3], const floats high[3],
                           uint32_t *lamps);
