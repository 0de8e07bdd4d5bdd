// A shot's Gaussian splats, flattened onto its picture. For C and C++.
#pragma once

#include "renderer/cpu/shade/lighting.h"
#include "renderer/prepare/cloud.h"

// Splats are blended in cells of 4 x 4 pixels. A corner is a cell's column, and its row times
// 65536. Nothing lies from FF_NO_CORNER up to 0.
enum { FF_CELL_BITS = 2, FF_CELL_SIDE = 1 << FF_CELL_BITS, FF_CORNER_BITS = 16 };
enum { FF_NO_CORNER = 0x7FFF7FFF };

// The first six numbers are a Footprint of shaders/lib/footprint.glsl.
typedef struct {
    float x, y, across, shear;
    float down, strength;
    int32_t first, last; // corners
    float color[3];
    float z;
} ff_flat_splat;

// Each cluster has room for a full one's splats. Two vectors beyond each array may be read.
typedef struct {
    size_t cluster_count;
    int32_t *cluster_firsts, *cluster_lasts;
    int32_t *firsts, *lasts; // the corners again, to search through
    float *orders;
    ff_flat_splat *splats;
    float *normals[3]; // NULL: not wanted
    bool colored;
} ff_flat_splats;

// Writes the cloud's splats from `start` on as the cluster of that number.
void ff_flatten_cluster(const ff_lighting *lighting, const ff_seen_cloud *seen, uint32_t start,
                        size_t cluster, const ff_flat_splats *flat);
