// A conservative depth rasteriser on the CPU that tells which triangles may show. It is about ten
// times cheaper per triangle than llvmpipe's set-up, and removes those that face away, cover no
// pixel centre or lie behind others.
//
// The device rounds positions and depths in its own way, so every test has a tolerance. A triangle
// is kept if it may cover a pixel and may be the nearest there; it hides others only where it
// surely covers, and at the farthest depth that it may have.
#pragma once

#include "renderer/cull/depth_map.h"

// A bit for each of the cluster's triangles that may show. Give near clusters first. The
// device's depths will be greater than the map's, or both nothing.
uint64_t ff_sieve_cluster(ff_depth_map *map, const ff_seen_mesh *seen, const ff_cluster *cluster);
// Pushes the depths back by a further margin, so that the device's depth buffer can start from
// them and shade little that is hidden: a depth pre-pass at no cost.
void ff_sieve_relax(ff_depth_map *map);
