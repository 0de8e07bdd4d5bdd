// Robots in ROS's URDF.
#pragma once

#include "server/importer/context/import.h"

#define FF_URDF_EXTENSIONS "urdf xacro"

// Reads `import->file`, in whatever format it is.
typedef bool ff_file_reader(ff_import *import);

bool ff_urdf_recognises(ff_bytes content);
// `read_mesh` is called for each mesh file that the robot shows.
bool ff_urdf_read(ff_import *import, ff_file_reader *read_mesh);
