// Polygons as modelling programs keep them: lists of values, and corners that pick one from each.
// A reader fills them in and turns them into pieces, which are meshes that still lack a material.
// A function that returns false has filled the import's error.
#pragma once

#include "server/importer/context/import.h"

typedef enum {
    FF_CORNER_POSITION,
    FF_CORNER_NORMAL,
    FF_CORNER_UV, // with v upwards
    FF_CORNER_SECOND_UV,
    FF_CORNER_COLOR, // sRGB, from 0 to 1 or to 255
    FF_CORNER_KINDS
} ff_corner_kind;

// Places in the lists of values. All but the position may be FF_NO_INDEX.
typedef struct {
    uint32_t of[FF_CORNER_KINDS];
} ff_corner;

#define FF_CORNER_AT(position)                                                                     \
    ((ff_corner){{position, FF_NO_INDEX, FF_NO_INDEX, FF_NO_INDEX, FF_NO_INDEX}})

// Faces of different parts or slots never share a piece. Within a smoothing group other than 0,
// corners that lack a normal get that of the faces around their position.
typedef struct {
    uint32_t part, slot, smoothing;
} ff_face_tags;

// One corner is a point, and two are a line.
typedef struct {
    uint32_t first, count;
    ff_face_tags tags;
} ff_face;

// Starts as {import}.
typedef struct {
    ff_import *import;
    ff_face_tags tags;       // of the faces that are ended from now on
    bool deforms;            // a skin or morph targets will follow
    bool skips_blank_colors; // all white or all black stands for no colours
    FF_ARRAY(ff_vec3) positions;
    FF_ARRAY(float) values[FF_CORNER_KINDS]; // of the other kinds
    FF_ARRAY(ff_corner) corners;
    FF_ARRAY(ff_face) faces;
    size_t ended; // corners that belong to a face
    uint64_t element_counts[FF_POINTS + 1];
} ff_polygons;

// Floats in one value, as it is kept. A colour is given as three numbers.
static inline size_t ff_corner_width(ff_corner_kind kind) {
    return kind == FF_CORNER_COLOR ? 4 : kind <= FF_CORNER_NORMAL ? 3 : 2;
}

static inline ff_topology ff_face_topology(size_t corners) {
    return corners >= 3 ? FF_TRIANGLES : corners == 2 ? FF_LINES : FF_POINTS;
}

static inline size_t ff_face_elements(size_t corners) {
    return corners >= 3 ? corners - 2 : 1;
}

uint32_t ff_polygons_count(const ff_polygons *polygons, ff_corner_kind kind);
bool ff_polygons_add_value(ff_polygons *polygons, ff_corner_kind kind, const double *numbers);
bool ff_polygons_add_corner(ff_polygons *polygons, ff_corner corner);

typedef enum { FF_RUN_POLYGON, FF_RUN_STRIP, FF_RUN_FAN, FF_RUN_LINE, FF_RUN_POINTS } ff_run;

// Makes faces of the corners that were added since the last call.
bool ff_polygons_end(ff_polygons *polygons, ff_run run);
// The same for a polygon whose outline is followed by holes. `sizes` count the corners of each,
// and their positions have been added.
bool ff_polygons_end_with_holes(ff_polygons *polygons, const uint32_t *sizes, size_t count);

void ff_polygons_release(ff_polygons *polygons);

typedef struct {
    uint32_t part, slot;
    bool backed; // other faces lie on these and face the other way, so each is seen from its front
    ff_mesh mesh;
    const uint32_t *sources; // each vertex's position in the list, if the polygons deform
} ff_piece_draft;

// In the order of their parts. They last as long as the import.
typedef struct {
    ff_piece_draft *items;
    size_t count;
    size_t position_count;
} ff_pieces;

// Every corner's places are within their lists by now. Call it once.
bool ff_polygons_finish(ff_polygons *polygons, ff_pieces *pieces);
