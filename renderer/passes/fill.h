// Hands a picture of triangle numbers to renderer/simd, and takes its pixels where they belong.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/images.h"
#include "renderer/simd/gbuffer.h"

struct ff_job;

// Working memory. Starts as {0}.
typedef struct {
    ff_gbuffer_filler *filler;
    FF_ARRAY(uint32_t) numbers;
    FF_ARRAY(uint32_t) texels;
} ff_gbuffer_strip;

// Makes the G-buffer or the lit colour. `numbers` are of the job's visible list; if it is NULL, the
// context's raster has them.
void ff_fill_color(struct ff_job *job, const ff_image *numbers);
// Delivers the normals or the albedo, from the context's raster.
void ff_fill_layer(struct ff_job *job, ff_layer layer);

void ff_gbuffer_strip_free(ff_gbuffer_strip *strip);
