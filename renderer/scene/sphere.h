// The sphere that automatic framing fits.
#pragma once

#include "renderer/scene/layout.h"

// The distance from `centre` to the farthest vertex of the nodes that are placed in the world.
double ff_layout_reach(const ff_layout *layout, ff_vec3 centre);
