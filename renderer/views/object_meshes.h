// Each object's triangles in the world, for the annotations' `meshes`.
#pragma once

#include "renderer/views/legend.h"

// Enters the objects that have any in the legend.
bool ff_gather_meshes(const ff_take *take, ff_legend *legend, ff_error *error);
