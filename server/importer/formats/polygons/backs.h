// The search for faces that lie back to back.
#pragma once

#include "server/importer/formats/polygons/polygons.h"

// The corners of some faces. Corner i is vertex `vertices[i * stride]`, or else vertex i.
typedef struct {
    const float *positions;
    const uint32_t *vertices;
    size_t stride;
} ff_corner_list;

static inline const float *ff_listed_position(const ff_corner_list *list, size_t corner) {
    return list->positions + 3 * (list->vertices ? list->vertices[corner * list->stride] : corner);
}

typedef struct {
    ff_corner_list corners;
    size_t corner_count;
    const ff_face *faces; // NULL for triangles
    size_t face_count;
    bool *backed; // for each face
} ff_face_list;

// Of unit length; zero for a face with no area.
ff_vec3 ff_face_normal(const ff_corner_list *corners, const ff_face *face);

// Sets `backed` for each face that has others on its back, in any of the lists. False if there is
// no memory.
bool ff_find_backed_faces(const ff_face_list *lists, size_t count);
