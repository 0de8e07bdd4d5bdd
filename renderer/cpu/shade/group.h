// Pixels that are shaded together. For C and C++.
#pragma once

#include "renderer/cpu/shade/lighting.h"

// Pixels go through each step in groups, so that the processor overlaps their reads from memory.
enum { FF_GROUP_PIXELS = 128, FF_GROUP_ROOM = FF_GROUP_PIXELS + FF_LANES };

typedef enum {
    FF_SHADE_COLOR,    // premultiplied; radiance, or the colour itself if the material is unlit
    FF_SHADE_RELIEF,   // the smooth normal and z
    FF_SHADE_NORMAL,   // three channels
    FF_SHADE_ALBEDO,   // three channels
    FF_SHADE_PRESENCE, // one channel, not 0 where the surface is there
    FF_SHADE_CASTING   // the same where it casts a shadow
} ff_shading_kind;

typedef float ff_group_values[FF_GROUP_ROOM] __attribute__((aligned(sizeof(floats))));

// The slots whose maps are read in a tangent frame.
enum { FF_NORMAL_TANGENT, FF_COAT_TANGENT, FF_STRETCH_TANGENT, FF_TANGENTS };

// Pixels of one material, as shade.glsl's Fragment and material.glsl's host have them. Only what
// the kind and the features call for is set.
typedef struct {
    uint32_t count;
    ff_shading_kind kind;
    float least_alpha; // for the last two kinds
    const ff_material_record *material;
    uint32_t features;
    uint32_t maps;       // a bit for each slot that has one
    ff_float4 object[3]; // with FF_OBJECT_LIGHTS, a group holds one item

    ff_group_values pixel[2], z, normal[3], plain[4];
    ff_group_values face[3], size, turn; // with shadows; the last two are as for smooth_bulge
    ff_group_values setup, scale;
    ff_group_values tangents[FF_TANGENTS][4];
    ff_group_values finest_alpha;
    uint8_t texels_of[FF_MAP_COUNT]; // slots with the same map share its texels
    ff_group_values texels[FF_MAP_COUNT][4];

    ff_group_values bent[3], to_eye[3], result[4]; // set by ff_shade_group
} ff_pixel_group;
