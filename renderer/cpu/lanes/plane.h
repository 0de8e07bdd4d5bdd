// Pictures of floats, a plane for each channel.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

typedef struct {
    int32_t left, top, right, bottom; // the last two are past the end
} ff_area;

// Rows hold whole vectors, and a vector of any row's pixels may be read from x = -1 to `width`.
typedef struct {
    float *channels[4]; // NULL where there is none
    int32_t width, height, stride;
} ff_planes;

FF_INLINE float *ff_plane_at(const ff_planes *planes, int channel, int32_t x, int32_t y) {
    return planes->channels[channel] + ((int64_t)y * planes->stride + x);
}
