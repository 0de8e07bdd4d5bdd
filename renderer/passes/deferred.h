// Core PBR surfaces go into the G-buffer, and are then lit once a pixel.
#pragma once

#include "renderer/passes/materials.h"

typedef enum {
    FF_GBUFFER_NONE,
    FF_GBUFFER_DRAWN,  // by shaders/gbuffer.frag.glsl
    FF_GBUFFER_FILLED, // on the CPU, from the number of the triangle at each pixel
    FF_GBUFFER_LIT     // the same, but the CPU lights each tile at once, and no image holds it
} ff_gbuffer_way;

// Whether a batch goes into a G-buffer that is made this way.
bool ff_gbuffer_takes(ff_gbuffer_way way, const ff_plan *plan, const ff_batch *batch);
