// A script's `rig`: several named cameras, each of which takes a frame at every step.
#pragma once

#include "clients/cli/local/trees.h"
#include "protocol/document/types.h"

enum { FF_MOST_RIG_CAMERAS = 64 };

// All but `name` and `json` may be NULL.
typedef struct {
    const char *name;
    const cJSON *camera, *effects, *outputs, *patch;
    const ff_affine *offset; // in OpenCV's axes
    const cJSON *json;       // as it is written
} ff_rig_camera;

typedef FF_LIST(ff_rig_camera) ff_rig;

extern const ff_type ff_rig_type;

// Turns the pointer of a fault in one of the camera's views into one into the script, if the rig is
// to blame. `place` starts at the view, and `shared` is the script's own camera.
bool ff_point_into_rig(const ff_rig *rig, const ff_rig_camera *own, const cJSON *shared,
                       const char *place, ff_error *error);
