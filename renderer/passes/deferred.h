// Core PBR surfaces go into the G-buffer, and are then lit once a pixel.
#pragma once

#include "renderer/passes/materials.h"
#include "renderer/simd/gbuffer.h"

struct ff_job;

typedef enum {
    FF_GBUFFER_NONE,
    FF_GBUFFER_DRAWN, // by shaders/gbuffer.frag.glsl
    FF_GBUFFER_FILLED // on the CPU, from the numbers of the triangles that the device finds
} ff_gbuffer_way;

// What filling works with. Starts as {0}.
typedef struct {
    ff_gbuffer_filler *filler;
    FF_ARRAY(uint32_t) numbers;
    FF_ARRAY(uint32_t) texels;
} ff_gbuffer_strip;

// Whether a batch goes into a G-buffer that is made this way.
bool ff_gbuffer_takes(ff_gbuffer_way way, const ff_plan *plan, const ff_batch *batch);

void ff_gbuffer_strip_free(ff_gbuffer_strip *strip);
