// What the readers of pose files share.
#pragma once

#include "clients/cli/capture/poses/poses.h"

bool ff_read_pose_table(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error);
bool ff_read_nerf_poses(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error);

// Checks the pose and adds it, with copies of its name and its lens.
bool ff_poses_add(ff_poses *poses, ff_pose pose, ff_error *error);
