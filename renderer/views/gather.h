// Carries a face's pixels over to the curved picture. Data comes from the nearest pixel, never from
// a blend, and depth is then taken along the picture's own ray, on the triangle that is seen there.
#pragma once

#include "renderer/views/chart.h"
#include "renderer/views/plate.h"

typedef struct {
    const ff_stage *stage;
    const ff_face *face;
    ff_frustum frustum; // that `source` was drawn through
    ff_plate source;    // with items and elements, if it has depths
    ff_plate target;    // from the chart's top-left pixel
    bool smooth;        // colour is filtered
    bool radial;        // depth is the distance; pixels past the frustum's `far` are left alone
} ff_gathering;

void ff_gather(const ff_gathering *gathering);
