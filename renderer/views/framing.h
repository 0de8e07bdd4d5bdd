// The edges of a sight's uncropped picture, and an orbit that fits a silhouette between them.
#pragma once

#include "renderer/views/sight.h"

// Whether the camera's own distance, or its height if it is orthographic, is left to the scene.
bool ff_camera_frames_scene(const ff_camera *camera);

// As `to_frame`, for a sight that has its lens and pose.
ff_affine ff_frame_transform(const ff_sight *sight);

// Moves a sight that stands on its orbit, without turning it, as `fit` and `margin` ask. Returns
// the height in metres that an orthographic picture needs; 0 if there is nothing to fit.
double ff_fit_orbit(ff_sight *sight, ff_live_scene *scene);
