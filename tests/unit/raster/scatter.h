// Triangles, lines and points that lie anyhow before a camera.
#pragma once

#include "tests/unit/raster/drawing.h"

typedef struct {
    ff_topology topology;
    uint32_t count;
    double pixels; // how far a corner may be from its element's middle
    double metres; // the same in depth; the middles are 1 to 9 m away
} scatter;

// A mesh that lies so once `to_world` has moved it.
static inline ff_mesh scattered_mesh(scatter what, const ff_frustum *frustum,
                                     const ff_affine *to_world, uint64_t *seed, ff_arena *arena) {
    const size_t corners = ff_topology_corners(what.topology);
    float *positions = FF_NEW(arena, float, 3 * corners * what.count);
    ff_affine to_mesh;
    ck_assert(ff_affine_invert(to_world, &to_mesh));
    to_mesh = ff_affine_multiply(&to_mesh, &frustum->camera_to_world);
    for (size_t element = 0; element < what.count; element++) {
        const ff_vec3 middle = ff_add(random_point(seed, 0.55), FF_VEC3(0.5, 0.5, 0.55));
        for (size_t at = corners * element; at < corners * (element + 1); at++) {
            const ff_vec3 offset = random_point(seed, 1);
            ff_vec3 point = point_at(frustum, middle.x * frustum->width + offset.x * what.pixels,
                                     middle.y * frustum->height + offset.y * what.pixels,
                                     1 + middle.z * 8 / 1.1);
            point.z += offset.z * what.metres;
            ff_vec3_store(ff_affine_point(&to_mesh, point), positions + 3 * at);
        }
    }
    return mesh_of(what.topology, positions, (uint32_t)corners * what.count, arena);
}
