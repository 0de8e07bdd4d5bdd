// The shading source as the tracer's C++ takes it.
#pragma once

#include "renderer/cpu/shade/shader.h"

extern "C" {
#include "renderer/trace/items.h"
}

namespace ff_shading {

FF_INLINE mask has(ints flags, int32_t flag) {
    return {(flags & flag) != 0};
}

FF_INLINE mask everywhere(bool holds) {
    return {all_ints(holds ? -1 : 0)};
}

// As a static member it would be a unique symbol, which the widths of vector cannot each have.
constexpr ff_material_record NO_MATERIAL = {};

// Its base keeps a reference to the lighting that it is given.
struct Shading : Shader<UINT32_MAX, UINT32_MAX> {
    explicit Shading(const ff_local_lighting &given, const ff_look *look = nullptr)
        : Shader(given, look ? &look->material.record : &NO_MATERIAL, look ? look->features : 0) {
    }

    // The inverse of panorama_uv.
    vec3 panorama_direction(const vec2 &uv) {
        real turn = (uv.x - 0.5F) * (2 * PI);
        real level = sin(uv.y * PI);
        return vec3(VIEW.to_environment[0]) * (level * cos(turn)) +
               vec3(VIEW.to_environment[1]) * cos(uv.y * PI) +
               vec3(VIEW.to_environment[2]) * (level * sin(turn));
    }

    // The far light within a square of `angle` radians.
    vec3 sky_radiance(const vec3 &direction, real angle) {
        return in_view(FF_PANORAMA) ? panorama_radiance(direction, angle)
                                    : far_radiance(direction, 0);
    }

    // Of any unit vector (Duff and others, "Building an Orthonormal Basis, Revisited").
    static Frame any_frame(const vec3 &normal) {
        real sign = select(normal.z < 0, -1, 1);
        real scale = -1 / (sign + normal.z);
        real shear = normal.x * normal.y * scale;
        return {vec3(1 + sign * normal.x * normal.x * scale, sign * shear, -sign * normal.x),
                vec3(shear, sign + normal.y * normal.y * scale, -normal.y), normal};
    }

    static vec2 on_circle(real turns) {
        return vec2(real(sine_of_turns(turns.lanes + 0.25F)), real(sine_of_turns(turns.lanes)));
    }

    // About +z, with a density of z / pi.
    static vec3 cosine_direction(const vec2 &random) {
        return vec3(on_circle(random.y) * sqrt(random.x), sqrt(1 - random.x));
    }

    // The power heuristic: the share of a light that the way with the first density accounts for.
    static real share_of(real density, real other) {
        real ratio = min(other / max(density, 1e-18F), 1e18F);
        return 1 / (1 + ratio * ratio);
    }
};

} // namespace ff_shading
