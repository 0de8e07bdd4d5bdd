#include "renderer/views/camera_pose.h"

static const double FRAMING_MARGIN = 1.05;
// Directions count as parallel when the sine of their angle is less than this.
static const double LEAST_SINE = 1e-9;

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

static ff_vec3 from_y_up(const ff_live_scene *scene, double x, double y, double z) {
    return ff_live_scene_is_z_up(scene) ? FF_VEC3(x, -z, y) : FF_VEC3(x, y, z);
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

ff_affine ff_camera_pose_orbit(const ff_camera *camera, ff_live_scene *scene, double half_angle) {
    const ff_orbit *orbit = &camera->orbit;
    ff_vec3 target = orbit->target.value;
    double distance = orbit->distance.value;
    if (!orbit->target.given && camera->subject.radius > 0) {
        target = camera->subject.centre;
    } else if (!orbit->target.given) {
        ff_box bounds = ff_live_scene_bounds(scene);
        target = ff_box_is_empty(&bounds) ? FF_VEC3(0, 0, 0) : ff_box_centre(&bounds);
    }
    if (!orbit->distance.given) {
        ff_sphere subject = ff_subject_of(camera, scene);
        distance =
            (subject.radius + ff_length(ff_subtract(subject.centre, target))) / sin(half_angle);
    }
    double turn = ff_radians(orbit->azimuth);
    double rise = ff_radians(orbit->elevation);
    ff_vec3 forward = from_y_up(scene, -sin(turn) * cos(rise), -sin(rise), -cos(turn) * cos(rise));
    ff_vec3 right = from_y_up(scene, cos(turn), 0, -sin(turn));
    return ff_affine_from_columns(right, ff_cross(forward, right), forward,
                                  ff_subtract(target, ff_scale(forward, distance)));
}

// A camera that looks along `up` keeps +X on its right, as an orbit at azimuth 0 does.
static ff_affine look_at(const ff_camera *camera, const ff_live_scene *scene) {
    ff_vec3 forward = ff_subtract(camera->target, camera->eye);
    ff_vec3 scene_down = from_y_up(scene, 0, -1, 0);
    ff_vec3 downs[] = {camera->up.given ? ff_scale(camera->up.value, -1) : scene_down,
                       ff_cross(forward, FF_VEC3(1, 0, 0)), scene_down};
    ff_affine frame = FF_IDENTITY;
    for (size_t at = 0; at < FF_COUNT(downs); at++) {
        if (face(camera->eye, forward, downs[at], &frame)) {
            break;
        }
    }
    return frame;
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
    *pose = (ff_camera_pose){.to_world = camera->matrix};
    if (camera->pose == FF_POSE_LOOK_AT) {
        pose->to_world = look_at(camera, scene);
        return true;
    }
    if (camera->pose == FF_POSE_NODE && !ride(camera, scene, pose, error)) {
        return false;
    }
    bool inverted = camera->pose != FF_POSE_WORLD_TO_CAMERA ||
                    ff_affine_invert(&camera->matrix, &pose->to_world);
    if (pose->model_camera || camera->axes == FF_AXES_OPENGL) {
        pose->to_world = ff_swap_camera_axes(&pose->to_world);
    } else if (camera->axes == FF_AXES_ROS) {
        static const ff_affine opencv_to_ros = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}};
        pose->to_world = ff_affine_multiply(&pose->to_world, &opencv_to_ros);
    }
    return (inverted && ff_make_rigid(&pose->to_world, &pose->to_world)) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "the camera has no direction: its node's scale or its matrix is singular");
}
