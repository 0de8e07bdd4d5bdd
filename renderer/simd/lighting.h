// What the CPU lights core PBR by, as shaders/lighting.frag.glsl would: any lights without shadows,
// the ambient, and an environment without occlusion.
#pragma once

#include "protocol/pack.h"

// Five texels of shaders/lib/lights.glsl's table.
typedef struct {
    float position[3], inverse_range_squared;
    float color[3], setup;
    float to_light[3], shadow;
    float falloff[3], directional;
    float cone_scale, cone_offset, cone_squared, on_object;
} ff_lamp_record;

typedef enum {
    FF_PIXELS_RADIANCE, // four half floats
    FF_PIXELS_PLAIN,    // four bytes: exposed, clamped and in sRGB
    FF_PIXELS_NEUTRAL   // the same, through Khronos' PBR Neutral curve
} ff_lit_pixels;

// In the camera's space. The arrays are members of ff_view_block.
typedef struct {
    uint32_t sun_count, lamp_count;
    const float (*sun_directions)[4], (*sun_colors)[4];
    const ff_lamp_record *lamps;
    const float *ambient;
    const ff_texture *atlas; // of half floats, or NULL
    const float (*to_environment)[4];
    float exposure;
    ff_lit_pixels pixels;
} ff_lighting;
