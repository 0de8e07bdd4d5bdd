// What the readers of pose files share.
#pragma once

#include "clients/cli/capture/poses/poses.h"

#define FF_TRANSPOSED "the matrix's last row is not 0, 0, 0, 1; it must be written row by row"

// Whether one of the comments that the text begins with names the columns of a table of poses.
bool ff_has_commented_header(ff_bytes text);
bool ff_read_pose_table(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error);
// Whether the text begins with a row of four numbers, under no header.
bool ff_looks_like_matrices(ff_bytes text);
bool ff_read_matrices(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                      ff_error *error);
bool ff_read_nerf_poses(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error);

// The quaternion is x, y, z, w. Fails unless its length is 1.
bool ff_turn_by_quaternion(ff_vec3 position, const double quaternion[4], ff_affine *matrix,
                           ff_error *error);
// Checks the pose and adds it, with copies of its name and its lens.
bool ff_poses_add(ff_poses *poses, ff_pose pose, ff_error *error);
