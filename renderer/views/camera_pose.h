// Every form of a camera's pose, as a rigid frame with OpenCV's axes.
#pragma once

#include "renderer/scene/scene.h"

typedef struct {
    ff_affine to_world;
    const ff_model_camera *model_camera; // NULL unless it is a model's own
    double unit;                         // of that camera's lengths
} ff_camera_pose;

// The camera's own subject, or else a sphere around the scene, with a margin. Its radius is never
// 0.
ff_sphere ff_subject_of(const ff_camera *camera, ff_live_scene *scene);

// For any pose but an orbit. Error pointers are relative to the camera.
bool ff_camera_pose_find(const ff_camera *camera, const ff_live_scene *scene, ff_camera_pose *pose,
                         ff_error *error);

// An orbit without a distance stands so that the subject spans twice `half_angle`.
ff_affine ff_camera_pose_orbit(const ff_camera *camera, ff_live_scene *scene, double half_angle);
