// ROS's camera_info as YAML: a calibration's file, or the message as ROS 1 or 2 prints it.
#pragma once

#include <cjson/cJSON.h>

#include "protocol/base/buffer.h"
#include "protocol/view.h"

typedef struct {
    double width, height;
    ff_intrinsics intrinsics;
    bool is_fisheye;
    double distortion[FF_DISTORTION_TERMS];
    size_t distortion_count;
} ff_camera_info;

// Of the first document, after its binning and its region of interest.
bool ff_camera_info_parse(ff_bytes text, ff_camera_info *info, ff_error *error);

// Replaces a camera's "camera_info", a path from `folder`, with the size and the lens in that file.
// A size that the camera has already stays, and the intrinsics are scaled to it.
bool ff_expand_camera_info(cJSON *camera, const char *folder, ff_error *error);
