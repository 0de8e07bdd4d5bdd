// The poses that follow from a camera's own numbers, as rigid frames with OpenCV's axes.
#pragma once

#include "protocol/view.h"

// The direction that is x, y, z where +Y is up.
static inline ff_vec3 ff_from_y_up(bool is_z_up, double x, double y, double z) {
    return is_z_up ? FF_VEC3(x, -z, y) : FF_VEC3(x, y, z);
}

// Turns a camera's frame from OpenCV's axes to OpenGL's, or back.
ff_affine ff_swap_camera_axes(const ff_affine *frame);

// Takes scale, shear and mirroring out of a frame, keeping its z axis and the plane of its y and z.
// False if it is too flat for that.
bool ff_make_rigid(const ff_affine *frame, ff_affine *rigid);

// Each of these three leaves `pose` as it is, and returns false, if the camera has no direction.
bool ff_pose_of_look_at(const ff_camera *camera, bool is_z_up, ff_affine *pose);
bool ff_pose_of_matrix(const ff_camera *camera, ff_affine *pose);
bool ff_pose_of_frame(ff_affine frame, ff_axes axes, ff_affine *pose);

// The orbit's `target` and `distance` hold their values, whether or not they were given.
ff_affine ff_pose_of_orbit(const ff_orbit *orbit, bool is_z_up);
