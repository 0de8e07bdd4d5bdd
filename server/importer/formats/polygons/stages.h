// The steps of ff_polygons_finish. `positions` are the polygons' own, as floats near the origin.
#pragma once

#include "server/importer/formats/polygons/backs.h"

static inline ff_corner_list ff_list_corners(const ff_polygons *polygons, const float *positions) {
    return (ff_corner_list){positions, polygons->corners.items->of, FF_CORNER_KINDS};
}

static inline ff_vec3 ff_corner_position(const ff_polygons *polygons, const float *positions,
                                         size_t corner) {
    return ff_vec3_of(positions +
                      3 * (size_t)polygons->corners.items[corner].of[FF_CORNER_POSITION]);
}

// Adds the normals of smoothing groups.
bool ff_smooth_normals(ff_polygons *polygons, const float *positions);

// Cuts these faces, which share a topology, into elements, and welds their equal corners. Sets all
// of the piece's mesh but its origin and its elements' numbers.
bool ff_weld_faces(const ff_polygons *polygons, const float *positions, const uint32_t *faces,
                   size_t count, ff_piece_draft *piece);
