// Reads the vertices of some of an item's triangles, lines or points, and brings them into the
// camera's frame.
#pragma once

#include "renderer/cpu/raster/cull.h"
#include "renderer/cpu/shade/maps.h"

// What is the same for all of an item's fragments.
typedef struct {
    const ff_mesh *mesh;
    float to_camera[3][4]; // in units of about the mesh's size, so that no product leaves the range
                           // of floats
    float to_units;
    float for_normals[3][4];
    float color[4];
    float mirror; // -1 if it is mirrored, else 1
    float setup, scale;
    bool orthographic, on_faces, two_sided, normals, shadows;
    uint32_t uv_sets, tangents;               // a bit for each that is needed
    const ff_sampling *followed[FF_TANGENTS]; // whose u gives each; NULL if the vertices have it
} ff_item_facts;

// A value for each element. Of three, the first is at the first corner, and the others are how the
// second and the third corner differ from that. Only what the facts call for is set.
typedef struct {
    // On faces: a ray's shares of the second and the third corner are its products with `shares`,
    // over that with `plane`.
    ff_group_values plane[3], shares[2][3];
    ff_group_values points[3][3];
    ff_group_values face[3]; // this and the next two are of the side that is seen
    ff_group_values normals[3][3];
    ff_group_values tangents[FF_TANGENTS][3][3]; // one that follows a map is the same all over
    ff_group_values handedness[FF_TANGENTS];
    ff_group_values uvs[FF_UV_SETS][3][2];
    ff_group_values colors[3][4];
} ff_corners;

typedef struct {
    const ff_visible *visible;
    const ff_prepared_material *material;
    uint32_t uv_sets; // that its maps read
    uint32_t view_features;
    bool wires; // the fragments lie on lines
} ff_item_setting;

void ff_find_item_facts(const ff_item_setting *setting, const ff_seen *seen,
                        const ff_pixel_group *group, ff_item_facts *facts);

// `elements` is filled up to whole vectors with valid ones.
void ff_read_corners(const ff_item_facts *facts, const int32_t *elements, uint32_t count,
                     ff_corners *to);

FF_INLINE void store_vectors(ff_group_values *to, uint32_t at, vectors v) {
    FF_UNROLL for (int axis = 0; axis < 3; axis++) {
        store(to[axis] + at, v.at[axis]);
    }
}

// Parallel rays meet a shape where rays from the eye meet its shadow on the plane z = 1.
FF_INLINE void flatten_for_rays(const ff_item_facts *facts, vectors points[3]) {
    if (facts->orthographic) {
        points[0].at[2] = all(1);
        points[1].at[2] = points[2].at[2] = all(0);
    }
}
