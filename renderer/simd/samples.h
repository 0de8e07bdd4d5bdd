// Core PBR surfaces at pixels, with their textures read, and the two things that are made of them.
#pragma once

#include "renderer/simd/lighting.h"
#include "renderer/simd/vectors.h"

#ifdef FF_LANES

// Pixels go through each step in groups, so that the processor overlaps their texture reads.
enum { FF_GROUP_VECTORS = 16, FF_GROUP_PIXELS = FF_GROUP_VECTORS * FF_LANES };

typedef struct {
    vectors color;
    vectors normal;   // of any length
    vectors emission; // if the group emits
    floats roughness, metallic, occlusion;
    floats setup;     // close to a whole number
    floats ray[2], z; // the position is (ray[0], ray[1], 1) z
} ff_samples;

// Of one material, within one tile.
typedef struct {
    int count;      // of `samples`
    float specular; // 0 or 1
    bool emits;
    ff_samples samples[FF_GROUP_VECTORS];
    uint32_t *destinations[FF_GROUP_PIXELS];
} ff_sample_group;

// Writes texels of the G-buffer.
void ff_pack_samples(const ff_sample_group *group);
// Writes lit pixels.
void ff_light_samples(const ff_lighting *lighting, const ff_sample_group *group);

#endif
