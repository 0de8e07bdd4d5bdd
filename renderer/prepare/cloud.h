// One copy of a mesh of Gaussian splats, as a shot sees it. For C and C++.
#pragma once

#include "protocol/splats.h"
#include "renderer/prepare/records.h"

#define vec2 ff_float2
#define vec4 ff_float4
#include "shaders/lib/cloud_record.glsl"
#undef vec2
#undef vec4

typedef struct ff_cloud_record ff_cloud_record;

// Those in a box of level 1 of their tree are culled as one.
enum { FF_CLUSTER_SPLATS = 64 };

typedef struct {
    ff_cloud_record record;
    uint32_t item;
    uint32_t count;
    const float *positions;
    const ff_splats *splats;
} ff_seen_cloud;
