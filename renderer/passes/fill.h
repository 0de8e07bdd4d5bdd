// Hands a picture of triangle numbers to renderer/simd, which makes the G-buffer or the lit colour.
#pragma once

#include "renderer/gl/images.h"
#include "renderer/simd/gbuffer.h"

struct ff_job;

// Working memory. Starts as {0}.
typedef struct {
    ff_gbuffer_filler *filler;
    FF_ARRAY(uint32_t) numbers;
    FF_ARRAY(uint32_t) texels;
} ff_gbuffer_strip;

// `numbers` are of the job's visible list; if it is NULL, the job's raster has them.
void ff_fill_from_numbers(struct ff_job *job, const ff_image *numbers);

void ff_gbuffer_strip_free(ff_gbuffer_strip *strip);
