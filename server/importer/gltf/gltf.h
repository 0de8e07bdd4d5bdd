// glTF 2.0, as .gltf or .glb.
#pragma once

#include "server/importer/context/format.h"

extern const ff_file_format ff_format_gltf;
