// The means over each pixel's samples, a plane for each number. For C and C++.
#pragma once

#include "renderer/cpu/lanes/plane.h"

// A picture with noise has the variance of its mean after it, which is negative where it is absent.
enum {
    FF_FILM_LIGHT = 0, // three planes, like each colour
    FF_FILM_LIGHT_NOISE = 3,
    FF_FILM_OPEN, // the share in which the camera sees nothing
    FF_FILM_SKY,  // the light of that share, if the environment is the background
    FF_FILM_UNLIT = FF_FILM_SKY + 3,     // and its share
    FF_FILM_THROUGH = FF_FILM_UNLIT + 4, // of the background, through glass
    FF_FILM_THROUGH_NOISE = FF_FILM_THROUGH + 3,
    FF_FILM_GLASS, // its share
    FF_FILM_LOST,  // of the ground's light
    FF_FILM_LOST_NOISE,
    // Only for denoising.
    FF_FILM_ALBEDO,
    FF_FILM_NORMAL = FF_FILM_ALBEDO + 3,
    FF_FILM_DISTANCE = FF_FILM_NORMAL + 3,
    FF_FILM_EXCESS, // how many times brighter a pixel is than the filter takes it to be
    FF_FILM_SPARE,  // four
    FF_FILM_PLANES = FF_FILM_SPARE + 4
};

enum { FF_FILM_MARGIN = 32 }; // floats that may be read before and after any row's vectors

// Starts as {0}.
typedef struct {
    int32_t width, height, stride;
    float *planes[FF_FILM_PLANES]; // NULL where the scene gives none
    float *memory;
    uint32_t samples; // that each pixel has at least
} ff_film;

// `planes` has a bit for each. They start as zeros. False if there is no memory.
bool ff_film_allocate(ff_film *film, int32_t width, int32_t height, uint32_t planes);
void ff_film_free(ff_film *film);
// The geometric mean of its surfaces' light, over blocks that have any; else 1.
float ff_film_typical_light(const ff_film *film);

FF_INLINE float *ff_film_at(const ff_film *film, int plane, int32_t x, int32_t y) {
    return film->planes[plane] + ((int64_t)y * film->stride + x);
}
