// Camera poses from files: tables, matrices and NeRF's transforms.json. For COLMAP, see colmap.h.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/view.h"

typedef enum { FF_POSES_CSV, FF_POSES_TUM, FF_POSES_NERF, FF_POSES_COLMAP } ff_pose_format;

// OpenCV's, up to k6.
enum { FF_POSE_LENS_TERMS = 8 };

// What a file says of the lens; 0 where it says nothing.
typedef struct {
    double width, height;
    double fov_x, fov_y;
    ff_intrinsics intrinsics;
    double distortion[FF_POSE_LENS_TERMS];
    ff_lens_type type;
    uint32_t unused; // zero, so that lenses compare as bytes
} ff_pose_lens;

typedef struct {
    const char *name;         // or NULL
    const ff_pose_lens *lens; // or NULL
    ff_pose_form form;        // an orbit, a look-at, or FF_POSE_CAMERA_TO_WORLD for any matrix
    union {
        ff_affine matrix;
        ff_orbit orbit;
        struct {
            ff_vec3 eye, target;
            ff_maybe_vec3 up;
        };
    };
} ff_pose;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_pose) list;
    ff_arena arena;
} ff_poses;

typedef struct {
    const char *subject; // for warnings
    ff_pose_format format;
    ff_names columns;   // in place of a table's header; may be absent
    bool keeps_lens;    // false: the file's lens is of no interest
    bool has_direction; // the script says what the poses transform
    const char *name;   // of the poses that the file does not name; or NULL
} ff_pose_source;

// Adds the file's poses. Errors name the line or the frame. Free the poses even on failure.
bool ff_poses_read(const ff_pose_source *source, ff_bytes text, ff_poses *poses, ff_error *error);
void ff_poses_free(ff_poses *poses);
