#include "renderer/simd/facet.h"

#ifdef FF_LANES

typedef float triple __attribute__((vector_size(16))); // the fourth lane is zero

KERNEL triple load(const float *values) {
    return (triple){values[0], values[1], values[2], 0};
}

KERNEL triple rotated(triple v) {
    return _mm_shuffle_ps(v, v, _MM_SHUFFLE(3, 0, 2, 1));
}

KERNEL triple cross(triple a, triple b) {
    return rotated(a * rotated(b) - rotated(a) * b);
}

KERNEL float dot(triple a, triple b) {
    triple products = a * b;
    return products[0] + products[1] + products[2];
}

KERNEL triple unit(triple v) {
    return v * (1 / sqrtf(FF_MAX(dot(v, v), 1e-37F)));
}

KERNEL triple sizes_of(triple v) {
    return _mm_andnot_ps(_mm_set1_ps(-0.0F), v);
}

// The power of two that brings the largest of three sizes to between 1 and 2, and so rounds
// nothing.
KERNEL float shrinking(triple sizes) {
    __m128i largest =
        (__m128i)_mm_max_ps(_mm_max_ps(sizes, rotated(sizes)), rotated(rotated(sizes)));
    __m128i exponent = _mm_and_si128(largest, _mm_set1_epi32(0xFF << 23));
    return ((triple)_mm_sub_epi32(_mm_set1_epi32(254 << 23), exponent))[0];
}

KERNEL triple turn(const triple columns[3], triple v) {
    return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
}

// The weight, and the weighted shares of the second and the third corner, each as its change
// across, its change down and its value at the origin (Moller and Trumbore's ray test, for every
// pixel). Returns 1 if the corners run anticlockwise as the camera sees them, else -1. With a
// perspective camera, `first` is about 1 long.
KERNEL float find_shares(triple first, const triple edges[2], const ff_facet_origin *origin,
                         triple shares[3]) {
    triple normal = cross(edges[1], edges[0]);
    triple ray = {origin->x, origin->y, !origin->orthographic, 0};
    triple step = {origin->across, origin->down, 0, 0};
    float facing = origin->orthographic ? normal[2] : dot(normal, first);
    if (origin->orthographic) {
        const triple forward = {0, 0, 1, 0};
        shares[0] = forward * normal;
        shares[1] = cross(forward, edges[1]);
        shares[2] = cross(edges[0], forward);
        ray -= first;
    } else {
        shares[0] = normal;
        shares[1] = cross(first, edges[1]);
        shares[2] = cross(edges[0], first);
    }
    // Scaled to about 1, so that no size of triangle leaves the range of floats.
    float smallest = origin->orthographic ? 1e-30F : 1e-16F;
    float scale = 1 / copysignf(FF_MAX(fabsf(facing), smallest), facing);
    for (int at = origin->orthographic; at < 3; at++) {
        float value = dot(shares[at], ray);
        shares[at] *= step;
        shares[at][2] = value;
    }
    for (int at = 0; at < 3; at++) {
        shares[at] *= scale;
    }
    return copysignf(1, facing);
}

KERNEL void read_coordinates(const ff_facet_source *source, const uint32_t corners[3],
                             triple uv[3]) {
    const ff_sampling *sampling = source->sampling;
    const float *uvs = sampling ? source->mesh->uvs[sampling->uv_set] : NULL;
    for (int at = 0; at < 3; at++) {
        triple point = {0, 0, 1, 0};
        if (uvs) {
            point = (triple){uvs[2 * (size_t)corners[at]], uvs[2 * (size_t)corners[at] + 1], 1, 0};
        }
        uv[at] = sampling ? (triple){dot(load(sampling->matrix[0]), point),
                                     dot(load(sampling->matrix[1]), point), 0, 0}
                          : point;
    }
}

// As surface.vert.glsl and lib/material.glsl have them, for the side that is seen.
typedef struct {
    triple normals[3], tangents[3];
    float handedness;
} frames;

KERNEL frames read_frames(const ff_facet_source *source, const uint32_t corners[3],
                          const triple axes[3], const triple edges[2], const triple uv[3],
                          float winding) {
    const ff_mesh *mesh = source->mesh;
    float mirror = source->mirrored ? -1 : 1;
    float side = source->two_sided ? winding * mirror : 1;
    triple cofactors[3] = {cross(axes[1], axes[2]), cross(axes[2], axes[0]),
                           cross(axes[0], axes[1])};
    float shrink = shrinking(_mm_max_ps(_mm_max_ps(sizes_of(cofactors[0]), sizes_of(cofactors[1])),
                                        sizes_of(cofactors[2])));
    for (int at = 0; at < 3; at++) {
        cofactors[at] *= shrink;
    }
    frames result = {.handedness = 0};
    for (int at = 0; at < 3; at++) {
        result.normals[at] =
            mesh->normals ? unit(turn(cofactors, load(mesh->normals + 3 * (size_t)corners[at]))) *
                                (mirror * side)
            : at ? result.normals[0]
                 : unit(cross(unit(edges[0]), unit(edges[1]))) * winding;
    }
    if (source->normal_mapped && mesh->normals && mesh->tangents) {
        for (int at = 0; at < 3; at++) {
            result.tangents[at] = turn(axes, load(mesh->tangents + 4 * (size_t)corners[at])) * side;
        }
        result.handedness =
            copysignf(1, mesh->tangents[4 * (size_t)corners[0] + 3]) * mirror * side;
    } else if (source->normal_mapped) {
        triple first = uv[1] - uv[0];
        triple second = uv[2] - uv[0];
        float turning = copysignf(1, first[0] * second[1] - first[1] * second[0]);
        triple tangent = unit(edges[0] * second[1] - edges[1] * first[1]) * (turning * side);
        result.tangents[0] = result.tangents[1] = result.tangents[2] = tangent;
        result.handedness = -turning * winding;
    }
    return result;
}

KERNEL void spread(const floats values[3], const triple shares[3], int vector, ff_facet *facet) {
    floats second = values[1] - values[0];
    floats third = values[2] - values[0];
    facet->across[vector] = values[0] * shares[0][0] + second * shares[1][0] + third * shares[2][0];
    facet->down[vector] = values[0] * shares[0][1] + second * shares[1][1] + third * shares[2][1];
    facet->base[vector] = values[0] * shares[0][2] + second * shares[1][2] + third * shares[2][2];
}

KERNEL void spread_tint(const ff_facet_source *source, const uint32_t corners[3],
                        const triple shares[3], ff_facet *facet) {
    const float *colors = source->mesh->colors;
    __m128 tint = _mm_loadu_ps(source->instance->color);
    if (!colors) {
        facet->base[FF_TINT_LANES] = _mm256_zextps128_ps256(tint);
        facet->across[FF_TINT_LANES] = facet->down[FF_TINT_LANES] = all(0);
        return;
    }
    floats tints[3];
    for (int at = 0; at < 3; at++) {
        tints[at] = _mm256_zextps128_ps256(tint * _mm_loadu_ps(colors + 4 * (size_t)corners[at]));
    }
    spread(tints, shares, FF_TINT_LANES, facet);
}

void ff_facet_prefetch(const ff_facet_source *source, const uint32_t corners[3]) {
    const ff_mesh *mesh = source->mesh;
    const float *uvs = source->sampling ? mesh->uvs[source->sampling->uv_set] : NULL;
    for (int at = 0; at < 3; at++) {
        size_t vertex = corners[at];
        __builtin_prefetch(mesh->positions + 3 * vertex);
        __builtin_prefetch(uvs ? uvs + 2 * vertex : NULL);
        __builtin_prefetch(mesh->normals ? mesh->normals + 3 * vertex : NULL);
        __builtin_prefetch(mesh->tangents ? mesh->tangents + 4 * vertex : NULL);
    }
}

AVX2 void ff_facet_set_up(const ff_facet_source *source, const uint32_t corners[3],
                          const ff_facet_origin *origin, ff_facet *facet) {
    const ff_mesh *mesh = source->mesh;
    const ff_instance_record *instance = source->instance;
    triple axes[4] = {_mm_loadu_ps(instance->to_camera[0]), _mm_loadu_ps(instance->to_camera[1]),
                      _mm_loadu_ps(instance->to_camera[2]), _mm_setzero_ps()};
    _MM_TRANSPOSE4_PS(axes[0], axes[1], axes[2], axes[3]);
    triple first = load(mesh->positions + 3 * (size_t)corners[0]);
    const triple edges[2] = {turn(axes, load(mesh->positions + 3 * (size_t)corners[1]) - first),
                             turn(axes, load(mesh->positions + 3 * (size_t)corners[2]) - first)};
    triple shares[3];
    first = turn(axes, first) + axes[3];
    float shrink = origin->orthographic ? 1 : shrinking(sizes_of(first));
    float winding = find_shares(first * shrink, (triple[]){edges[0] * shrink, edges[1] * shrink},
                                origin, shares);
    triple uv[3];
    read_coordinates(source, corners, uv);
    frames frame = read_frames(source, corners, axes, edges, uv, winding);

    floats shape[3];
    for (int at = 0; at < 3; at++) {
        triple normal = frame.normals[at];
        triple tangent = frame.tangents[at];
        shape[at] = (floats){uv[at][0], uv[at][1],  normal[0],  normal[1],
                             normal[2], tangent[0], tangent[1], tangent[2]};
    }
    spread(shape, shares, FF_SHAPE_LANES, facet);
    spread_tint(source, corners, shares, facet);
    facet->base[FF_TINT_LANES] +=
        (floats){0, 0, 0, 0, (float)instance->light_setup, origin->x, origin->y, 1 / shrink};
    facet->across[FF_TINT_LANES] += (floats){0, 0, 0, 0, 0, origin->across};
    facet->down[FF_TINT_LANES] += (floats){0, 0, 0, 0, 0, 0, origin->down};
    const floats *across = &facet->across[FF_SHAPE_LANES];
    const floats *down = &facet->down[FF_SHAPE_LANES];
    facet->across[FF_SLOPE_LANES] = (floats){shares[0][0]};
    facet->down[FF_SLOPE_LANES] = (floats){shares[0][1]};
    facet->base[FF_SLOPE_LANES] =
        (floats){shares[0][2],  shares[0][0],    shares[0][1],  (*across)[FF_U],
                 (*down)[FF_U], (*across)[FF_V], (*down)[FF_V], frame.handedness};
}

#endif
