// The parts of a view. Each is a merge patch, or NULL if the script has nothing to say.
#pragma once

#include "clients/cli/capture/script/views.h"

double ff_count_path_frames(const ff_camera_path *path, double fps);
const cJSON *ff_path_camera(ff_trees *trees, const ff_script *script, size_t step);

const cJSON *ff_turntable_camera(ff_trees *trees, const ff_sequence *sequence, size_t step);
const cJSON *ff_random_camera(ff_trees *trees, const ff_sequence *sequence, ff_chance chance);
// `base` is the camera that the pose's size and lens are to suit.
const cJSON *ff_posed_camera(ff_trees *trees, const ff_script *script, const cJSON *base,
                             const ff_pose *pose);
// The camera's pose once it has moved by `offset`. NULL, with an error, if only the daemon knows
// it.
const cJSON *ff_offset_pose(ff_trees *trees, const cJSON *scene, const ff_camera *camera,
                            const ff_affine *offset, ff_error *error);

const cJSON *ff_random_lighting(ff_trees *trees, const ff_sequence *sequence, ff_chance chance);
// `pile` may be NULL.
const cJSON *ff_random_surfaces(ff_trees *trees, const ff_sequence *sequence, const cJSON *pile,
                                ff_chance chance);

// The unit vector towards that azimuth and elevation.
ff_vec3 ff_heading(const cJSON *scene, double azimuth, double elevation);
// `up` may be NULL.
cJSON *ff_look_at(ff_trees *trees, ff_vec3 eye, ff_vec3 target, const ff_vec3 *up);
