// A rig's camera that stands beside another pose.
#include "clients/cli/capture/script/parts.h"

enum { RIGHT_ANGLE = 90 };
static const double LEAST_SINE = 1e-9; // between directions that are not parallel

static bool face(ff_vec3 eye, ff_vec3 forward, ff_vec3 down, ff_affine *pose) {
    forward = ff_normalize(forward);
    ff_vec3 right = ff_cross(ff_normalize(down), forward);
    if (!(ff_length(right) > LEAST_SINE)) {
        return false;
    }
    right = ff_normalize(right);
    *pose = ff_affine_from_columns(right, ff_cross(forward, right), forward, eye);
    return true;
}

// A camera that looks along its `up` has +X on its right.
static bool look_at(const cJSON *scene, const ff_camera *camera, ff_affine *pose) {
    ff_vec3 forward = ff_subtract(camera->target, camera->eye);
    ff_vec3 down = ff_is_z_up(scene) ? FF_VEC3(0, 0, -1) : FF_VEC3(0, -1, 0);
    return face(camera->eye, forward, camera->up.given ? ff_scale(camera->up.value, -1) : down,
                pose) ||
           face(camera->eye, forward, ff_cross(forward, FF_VEC3(1, 0, 0)), pose) ||
           face(camera->eye, forward, down, pose);
}

static bool circle(const cJSON *scene, const ff_orbit *orbit, ff_affine *pose) {
    ff_vec3 back = ff_heading(scene, orbit->azimuth, orbit->elevation);
    return orbit->target.given && orbit->distance.given &&
           face(ff_add(orbit->target.value, ff_scale(back, orbit->distance.value)),
                ff_scale(back, -1),
                ff_heading(scene, orbit->azimuth, orbit->elevation - RIGHT_ANGLE), pose);
}

static bool stand_at(const ff_camera *camera, ff_affine *pose) {
    static const struct {
        ff_vec3 forward, down;
    } directions[] = {[FF_AXES_OPENCV] = {{{0, 0, 1}}, {{0, 1, 0}}},
                      [FF_AXES_OPENGL] = {{{0, 0, -1}}, {{0, -1, 0}}},
                      [FF_AXES_ROS] = {{{1, 0, 0}}, {{0, 0, -1}}}};
    ff_affine matrix = camera->matrix;
    return (camera->pose == FF_POSE_CAMERA_TO_WORLD ||
            ff_affine_invert(&camera->matrix, &matrix)) &&
           face(ff_affine_column(&matrix, 3),
                ff_affine_direction(&matrix, directions[camera->axes].forward),
                ff_affine_direction(&matrix, directions[camera->axes].down), pose);
}

const cJSON *ff_offset_pose(ff_trees *trees, const cJSON *scene, const ff_camera *camera,
                            const ff_affine *offset, ff_error *error) {
    ff_affine pose;
    bool is_orbit = camera->pose == FF_POSE_ORBIT;
    bool is_aimed = camera->pose == FF_POSE_LOOK_AT;
    if (camera->pose == FF_POSE_NODE) {
        ff_error_set(error, FF_ERR_INVALID_VALUE,
                     "a camera that rides on a node takes no \"offset\"; let an empty node ride "
                     "there, with a \"position\", and the camera on that");
        return NULL;
    }
    if (!(is_orbit   ? circle(scene, &camera->orbit, &pose)
          : is_aimed ? look_at(scene, camera, &pose)
                     : stand_at(camera, &pose))) {
        ff_error_set(error, FF_ERR_INVALID_VALUE,
                     "an \"offset\" needs a pose to start from: a motion, \"eye\" and \"target\", "
                     "a matrix, or an \"orbit\" with a \"target\" and a \"distance\"");
        return NULL;
    }
    pose = ff_affine_multiply(&pose, offset);
    cJSON *moved = ff_tree_container(trees, false);
    ff_tree_add(trees, moved, "camera_to_world", ff_tree_matrix(trees, &pose));
    ff_tree_add(trees, moved, "axes", ff_tree_text(trees, ff_axes_names[FF_AXES_OPENCV]));
    // A matrix has no target to be sharp at.
    ff_vec3 target = is_orbit ? camera->orbit.target.value : camera->target;
    double depth =
        ff_dot(ff_subtract(target, ff_affine_column(&pose, 3)), ff_affine_column(&pose, 2));
    if ((is_orbit || is_aimed) && camera->aperture > 0 && !camera->focus.given && depth > 0) {
        ff_tree_add_number(trees, moved, "focus", depth);
    }
    return ff_trees_check(trees, error) ? moved : NULL;
}
