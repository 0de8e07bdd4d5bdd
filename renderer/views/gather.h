// Carries a face's pixels over to the curved picture. Only colour is ever blended: data comes from
// the one pixel that shows what the picture's own ray meets, and depth is taken along that ray.
#pragma once

#include "renderer/views/chart.h"
#include "renderer/views/framebuffer.h"

typedef struct {
    const ff_stage *stage;
    const ff_effects *effects;
    const ff_face *face;
    ff_frustum frustum;    // that `source` was drawn through
    ff_framebuffer source; // with FF_SURFACE_LAYERS, unless all is filtered and nothing cut
    ff_framebuffer target; // from the chart's top-left pixel
    bool radial;           // depth is the distance
    bool cut;              // pixels whose distance is past the frustum's `far` are left alone
} ff_gathering;

static inline uint32_t ff_filtered_layers(const ff_effects *effects) {
    return effects->antialias == FF_ANTIALIAS_NONE ? 0 : FF_COLOR_LAYERS;
}

void ff_gather(const ff_gathering *gathering);
