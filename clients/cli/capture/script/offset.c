// A rig's camera that stands beside another pose.
#include "clients/cli/capture/script/parts.h"
#include "protocol/camera/pose.h"

static bool find_pose(const ff_camera *camera, bool is_z_up, ff_affine *pose) {
    if (camera->pose == FF_POSE_ORBIT) {
        *pose = ff_pose_of_orbit(&camera->orbit, is_z_up);
        return camera->orbit.target.given && camera->orbit.distance.given;
    }
    return camera->pose == FF_POSE_LOOK_AT ? ff_pose_of_look_at(camera, is_z_up, pose)
                                           : ff_pose_of_matrix(camera, pose);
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
    if (!find_pose(camera, ff_is_z_up(scene), &pose)) {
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
