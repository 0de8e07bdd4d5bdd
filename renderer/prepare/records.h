// The features and records of the shading source, as C types.
#pragma once

#include "shaders/lib/features.glsl"

typedef struct {
    float x, y;
} ff_float2;

typedef struct {
    float x, y, z;
} ff_float3;

typedef struct {
    float x, y, z, w;
} ff_float4;

#define vec2 ff_float2
#define vec3 ff_float3
#define vec4 ff_float4
#include "shaders/lib/records.glsl"
#undef vec2
#undef vec3
#undef vec4

typedef struct ff_view_record ff_view_record;
typedef struct ff_effects_record ff_effects_record;
typedef struct ff_material_record ff_material_record;
typedef struct ff_lamp_record ff_lamp_record;
typedef struct ff_shadow_record ff_shadow_record;
typedef struct ff_patch_record ff_patch_record;
