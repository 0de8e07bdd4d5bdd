// OpenCV's two models of a lens. Places are in pixels over the focal length, from the centre.
#pragma once

#include "protocol/view.h"

typedef struct {
    double terms[FF_DISTORTION_TERMS];
    // Where it turns back on itself: a pinhole's squared radius at depth 1, or a fisheye's angle.
    double fold;
    ff_affine tilt, untilt; // the homography of a tilted sensor, and its inverse
} ff_distortion;

ff_distortion ff_pinhole_distortion(const double terms[FF_DISTORTION_TERMS]);
// Moves a point at depth 1 to its place. False if it lies past the fold.
bool ff_pinhole_distort(const ff_distortion *model, double place[2]);
// To depth 1. False if no ray lands on the place.
bool ff_pinhole_ray(const ff_distortion *model, double x, double y, ff_vec3 *direction);

ff_distortion ff_fisheye_distortion(const double terms[4]);
bool ff_fisheye_project(const ff_distortion *model, ff_vec3 point, double place[2]);
// Of unit length.
bool ff_fisheye_ray(const ff_distortion *model, double x, double y, ff_vec3 *direction);
