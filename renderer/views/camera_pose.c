#include "renderer/views/camera_pose.h"

#include "protocol/camera/pose.h"

static const double FRAMING_MARGIN = 1.05;

ff_sphere ff_subject_of(const ff_camera *camera, ff_live_scene *scene) {
    if (camera->subject.radius > 0) {
        return camera->subject;
    }
    ff_box bounds = ff_live_scene_bounds(scene);
    if (ff_box_is_empty(&bounds)) {
        return (ff_sphere){.radius = 1};
    }
    double radius = ff_live_scene_radius(scene);
    return (ff_sphere){ff_box_centre(&bounds), radius > 0 ? FRAMING_MARGIN * radius : 1};
}

ff_affine ff_camera_pose_orbit(const ff_camera *camera, ff_live_scene *scene, double half_angle) {
    ff_orbit orbit = camera->orbit;
    if (!orbit.target.given && camera->subject.radius > 0) {
        orbit.target.value = camera->subject.centre;
    } else if (!orbit.target.given) {
        ff_box bounds = ff_live_scene_bounds(scene);
        orbit.target.value = ff_box_is_empty(&bounds) ? FF_VEC3(0, 0, 0) : ff_box_centre(&bounds);
    }
    if (!orbit.distance.given) {
        ff_sphere subject = ff_subject_of(camera, scene);
        double reach = subject.radius + ff_length(ff_subtract(subject.centre, orbit.target.value));
        orbit.distance.value = reach / sin(half_angle);
    }
    return ff_pose_of_orbit(&orbit, ff_live_scene_is_z_up(scene));
}

// Of parts with the same name, a camera is meant.
static bool enter_model(const ff_graph_node *node, const char *part, ff_camera_pose *pose,
                        ff_error *error) {
    uint32_t index = ff_figure_find_part(node->figure, part);
    if (index == FF_NO_INDEX) {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the node \"%.120s\" has no part \"%.120s\"",
                     node->name, part);
        return ff_fail_within(error, "part");
    }
    const ff_pack *model = node->figure->model;
    for (uint32_t at = index; !pose->model_camera && at < model->nodes.count; at++) {
        const ff_model_node *source = &model->nodes.items[at];
        if (source->camera != FF_NO_INDEX && strcmp(source->name, part) == 0) {
            index = at;
            pose->model_camera = &model->cameras.items[source->camera];
            pose->unit = node->entry->node->unit;
        }
    }
    ff_affine frame = ff_node_part_frame(node, index);
    pose->to_world = ff_affine_multiply(&pose->to_world, &frame);
    return true;
}

static bool ride(const ff_camera *camera, const ff_live_scene *scene, ff_camera_pose *pose,
                 ff_error *error) {
    const ff_graph_node *node = ff_graph_find(ff_live_scene_graph(scene), camera->node);
    if (!node) {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "there is no node \"%.120s\"", camera->node);
        return ff_fail_within(error, "node");
    }
    if (node->state.space != FF_SPACE_WORLD) {
        ff_error_set(error, FF_ERR_INVALID_VALUE,
                     "a camera cannot ride on \"%.120s\", whose space is not \"world\"",
                     camera->node);
        return ff_fail_within(error, "node");
    }
    pose->to_world = node->state.transform;
    return !camera->part || enter_model(node, camera->part, pose, error);
}

bool ff_camera_pose_find(const ff_camera *camera, const ff_live_scene *scene, ff_camera_pose *pose,
                         ff_error *error) {
    *pose = (ff_camera_pose){.to_world = FF_IDENTITY};
    if (camera->pose == FF_POSE_LOOK_AT) {
        ff_pose_of_look_at(camera, ff_live_scene_is_z_up(scene), &pose->to_world);
        return true;
    }
    bool rides = camera->pose == FF_POSE_NODE;
    if (rides && !ride(camera, scene, pose, error)) {
        return false;
    }
    ff_axes axes = pose->model_camera ? FF_AXES_OPENGL : camera->axes;
    return (rides ? ff_pose_of_frame(pose->to_world, axes, &pose->to_world)
                  : ff_pose_of_matrix(camera, &pose->to_world)) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "the camera has no direction: its node's scale or its matrix is singular");
}
