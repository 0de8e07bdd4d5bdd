// Where ROS packages lie on this machine. Results live in the arena.
#pragma once

#include "protocol/base/arena.h"

// The package that holds a URDF file's folder, or NULL: the nearest folder that has a package.xml,
// or else the one above if that has `meshes` and this is called `urdf`, `urdfs` or `robots`.
const char *ff_package_around(ff_arena *arena, const char *folder);

typedef struct {
    const char *path;            // NULL unless a package has the file
    const char *trusted_package; // one on ROS's search paths that has the file, or NULL
    const char *within_package;  // the end of the reference; all of it if it names no package
} ff_ros_file;

// Looks for `package://NAME/PATH`: as NAME/PATH from `folder` and those above it, then as PATH in
// the package around it, then in `root`, ROS_PACKAGE_PATH and AMENT_PREFIX_PATH. `root` may be
// NULL.
ff_ros_file ff_find_ros_file(ff_arena *arena, const char *folder, const char *root,
                             const char *reference);
