// The 3D spaces that depend on the camera.
#pragma once

#include "protocol/scene.h"

// As much of a camera as placing nodes and lights needs.
typedef struct {
    ff_affine to_world; // rigid, with OpenCV's axes
    bool orthographic;
    bool wide;     // a fisheye or a panorama, which has no picture plane
    double fx, fy; // pixels a unit at depth 1, or a radian
} ff_viewer;

static inline bool ff_space_is_2d(ff_space space) {
    return space >= FF_SPACE_PROJECTION;
}

static inline bool ff_space_follows_camera(ff_space space) {
    return space != FF_SPACE_WORLD && !ff_space_is_2d(space);
}

// Where a transform given in a 3D space is in the world.
ff_affine ff_space_to_world(ff_space space, const ff_affine *transform, double pixels_per_unit,
                            const ff_viewer *viewer);
