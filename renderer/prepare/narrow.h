// Turns the scene's values into the records' types.
#pragma once

#include "protocol/base/maths.h"
#include "renderer/prepare/records.h"

static inline ff_float3 ff_float3_of(ff_vec3 v) {
    return (ff_float3){(float)v.x, (float)v.y, (float)v.z};
}

static inline ff_float3 ff_float3_at(const float values[3]) {
    return (ff_float3){values[0], values[1], values[2]};
}

static inline ff_float4 ff_float4_of(ff_vec3 v, double w) {
    return (ff_float4){(float)v.x, (float)v.y, (float)v.z, (float)w};
}

static inline void ff_store_rows(const ff_affine *m, ff_float4 rows[3]) {
    for (int row = 0; row < 3; row++) {
        const double *from = m->rows[row];
        rows[row] = ff_float4_of(FF_VEC3(from[0], from[1], from[2]), from[3]);
    }
}
