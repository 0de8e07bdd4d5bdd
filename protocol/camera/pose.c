#include "protocol/camera/pose.h"

// Directions count as parallel when the sine of their angle is less than this.
static const double LEAST_SINE = 1e-9;

ff_affine ff_swap_camera_axes(const ff_affine *frame) {
    return ff_affine_from_columns(
        ff_affine_column(frame, 0), ff_scale(ff_affine_column(frame, 1), -1),
        ff_scale(ff_affine_column(frame, 2), -1), ff_affine_column(frame, 3));
}

static bool face(ff_vec3 eye, ff_vec3 forward, ff_vec3 down, ff_affine *frame) {
    forward = ff_normalize(forward);
    ff_vec3 right = ff_cross(ff_normalize(down), forward);
    if (!(ff_length(right) > LEAST_SINE) || !isfinite(ff_length(eye))) {
        return false;
    }
    down = ff_normalize(ff_cross(forward, right));
    *frame = ff_affine_from_columns(ff_cross(down, forward), down, forward, eye);
    return true;
}

bool ff_make_rigid(const ff_affine *frame, ff_affine *rigid) {
    return face(ff_affine_column(frame, 3), ff_affine_column(frame, 2), ff_affine_column(frame, 1),
                rigid);
}

// A camera that looks along `up` keeps +X on its right, as an orbit at azimuth 0 does.
bool ff_pose_of_look_at(const ff_camera *camera, bool is_z_up, ff_affine *pose) {
    ff_vec3 forward = ff_subtract(camera->target, camera->eye);
    ff_vec3 down = ff_from_y_up(is_z_up, 0, -1, 0);
    return face(camera->eye, forward, camera->up.given ? ff_scale(camera->up.value, -1) : down,
                pose) ||
           face(camera->eye, forward, ff_cross(forward, FF_VEC3(1, 0, 0)), pose) ||
           face(camera->eye, forward, down, pose);
}

bool ff_pose_of_frame(ff_affine frame, ff_axes axes, ff_affine *pose) {
    if (axes == FF_AXES_OPENGL) {
        frame = ff_swap_camera_axes(&frame);
    } else if (axes == FF_AXES_ROS) {
        static const ff_affine opencv_to_ros = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}};
        frame = ff_affine_multiply(&frame, &opencv_to_ros);
    }
    return ff_make_rigid(&frame, pose);
}

bool ff_pose_of_matrix(const ff_camera *camera, ff_affine *pose) {
    ff_affine frame = camera->matrix;
    return (camera->pose != FF_POSE_WORLD_TO_CAMERA || ff_affine_invert(&camera->matrix, &frame)) &&
           ff_pose_of_frame(frame, camera->axes, pose);
}

ff_affine ff_pose_of_orbit(const ff_orbit *orbit, bool is_z_up) {
    double turn = ff_radians(orbit->azimuth);
    double rise = ff_radians(orbit->elevation);
    ff_vec3 forward =
        ff_from_y_up(is_z_up, -sin(turn) * cos(rise), -sin(rise), -cos(turn) * cos(rise));
    ff_vec3 right = ff_from_y_up(is_z_up, cos(turn), 0, -sin(turn));
    return ff_affine_from_columns(
        right, ff_cross(forward, right), forward,
        ff_subtract(orbit->target.value, ff_scale(forward, orbit->distance.value)));
}
