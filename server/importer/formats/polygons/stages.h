// The steps of ff_polygons_finish. `positions` are the polygons' own, as floats near the origin.
#pragma once

#include "server/importer/formats/polygons/polygons.h"

static inline ff_vec3 ff_corner_position(const ff_polygons *polygons, const float *positions,
                                         size_t corner) {
    return ff_vec3_of(positions +
                      3 * (size_t)polygons->corners.items[corner].of[FF_CORNER_POSITION]);
}

// Of unit length; zero for a face with no area.
ff_vec3 ff_face_normal(const ff_polygons *polygons, const float *positions, const ff_face *face);

// Sets `backed` for each face that has others on its back. False if there is no memory.
bool ff_find_backed_faces(const ff_polygons *polygons, const float *positions, bool *backed);

// Adds the normals of smoothing groups.
bool ff_smooth_normals(ff_polygons *polygons, const float *positions);

// Cuts these faces, which share a topology, into elements, and welds their equal corners. Sets all
// of the piece's mesh but its origin and its elements' numbers.
bool ff_weld_faces(const ff_polygons *polygons, const float *positions, const uint32_t *faces,
                   size_t count, ff_piece_draft *piece);
