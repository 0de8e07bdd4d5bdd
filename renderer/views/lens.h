// Between a picture's pixels and the camera's space, which has OpenCV's axes.
#pragma once

#include "renderer/views/distortion.h"

// It has no padding, so lenses compare as bytes.
typedef struct {
    ff_lens_type type;
    uint32_t distorted;
    // Pixels a metre if orthographic, and a radian if equirectangular or a lidar.
    ff_intrinsics intrinsics;
    ff_distortion distortion;
    double alpha, xi;
    ff_doubles elevations; // of a lidar's rows, in degrees
} ff_lens;

// What a pixel sees at a depth is at origin + depth * direction.
typedef struct {
    ff_vec3 origin, direction;
} ff_ray;

// Only a perspective lens and OpenCV's fisheye have any.
void ff_lens_set_distortion(ff_lens *lens, const double coefficients[FF_DISTORTION_TERMS]);

// A wide lens has no optical axis to measure along: its depth is the distance.
static inline bool ff_lens_is_wide(const ff_lens *lens) {
    return lens->type != FF_LENS_PERSPECTIVE && lens->type != FF_LENS_ORTHOGRAPHIC;
}

// Whether it bends straight lines, so that a rasteriser cannot draw through it.
static inline bool ff_lens_is_curved(const ff_lens *lens) {
    return lens->distorted || ff_lens_is_wide(lens);
}

// Whether its columns are headings and its rows are dips.
static inline bool ff_lens_is_spherical(const ff_lens *lens) {
    return lens->type == FF_LENS_EQUIRECTANGULAR || lens->type == FF_LENS_LIDAR;
}

typedef struct {
    double sine, cosine;
} ff_lens_angle;

// Of a spherical lens. These let a picture's rays share their trigonometry.
ff_lens_angle ff_lens_heading(const ff_lens *lens, double x);
ff_lens_angle ff_lens_dip(const ff_lens *lens, double y);

static inline ff_vec3 ff_spherical_direction(ff_lens_angle heading, ff_lens_angle dip) {
    return FF_VEC3(heading.sine * dip.cosine, dip.sine, heading.cosine * dip.cosine);
}

// False if the pixel lies outside what the lens images.
bool ff_lens_ray(const ff_lens *lens, double x, double y, ff_ray *ray);
// False if the lens cannot image the point. The pixel may lie outside the picture.
bool ff_lens_project(const ff_lens *lens, ff_vec3 point, double pixel[2]);
