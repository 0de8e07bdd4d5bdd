// COLMAP's sparse models: a file of cameras and one of images, as text or binary.
#pragma once

#include "clients/cli/capture/poses/poses.h"
#include "protocol/base/map.h"

// Starts as {0}; free `by_id`. The lenses lie in the poses' arena.
typedef struct {
    ff_map by_id;
    bool were_read;
} ff_colmap_cameras;

// Whether a text is a list of images, by its header or by its first line.
bool ff_looks_like_colmap(ff_bytes text);

bool ff_read_colmap_cameras(const char *subject, ff_bytes content, bool is_binary,
                            ff_colmap_cameras *cameras, ff_poses *poses, ff_error *error);
// The poses are from the world to the camera, in the order of their names, and have no lens unless
// cameras were read.
bool ff_read_colmap_images(ff_bytes content, bool is_binary, const ff_colmap_cameras *cameras,
                           ff_poses *poses, ff_error *error);
