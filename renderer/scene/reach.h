// How far a scene reaches, for automatic framing.
#pragma once

#include "renderer/scene/layout.h"

// For a point at the offset p from `centre`, it is along · p plus the length of p scaled by
// `around`, axis by axis. That gives a distance from a plane, from a point or from an axis.
typedef struct {
    ff_vec3 centre, along, around;
} ff_gauge;

// The most over the vertices of the nodes that are placed in the world; -INFINITY without any.
double ff_layout_reach(const ff_layout *layout, const ff_gauge *gauge);
