// Equirectangular images of linear light. The centre faces +X, the three-quarter column +Z and the
// top row +Y.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "protocol/base/error.h"
#include "protocol/base/maths.h"

// Three floats a texel, finite and not negative; the top row comes first.
typedef struct {
    uint32_t width, height;
    float *texels;
} ff_panorama;

// A part of the image, from 0 to 1 on each axis. It may reach past the edges and over the poles.
typedef struct {
    double u, v; // the centre
    double width, height;
} ff_patch;

ff_vec3 ff_panorama_direction(double u, double v);
// A patch of no size.
ff_patch ff_panorama_place(ff_vec3 unit_direction);

// The solid angle of one texel of row `y`.
double ff_panorama_texel_angle(const ff_panorama *panorama, uint32_t y);

// The mean light over the patch; where that is smaller than a texel, a bilinear sample.
void ff_panorama_sample(const ff_panorama *panorama, ff_patch patch, float rgb[3]);

// On all cores, keeping the energy. Release `resized->texels` with free.
bool ff_panorama_resize(const ff_panorama *source, uint32_t width, uint32_t height,
                        ff_panorama *resized, ff_error *error);

// Brings every value within `ceiling` by handing the excess to the nearest texels that have room,
// so that a sun grows a little and keeps its power.
void ff_panorama_spread_peaks(ff_panorama *panorama, float ceiling);
