// The contents of a PLY file.
#pragma once

#include "server/importer/formats/ply/header.h"

typedef FF_ARRAY(uint32_t) ff_ply_integers;
typedef FF_ARRAY(float) ff_ply_floats;

// Every index is within the vertices. What the file lacks is NULL or empty.
typedef struct {
    ff_ply_header header;
    ff_mesh vertices; // the count, `origin` and the vertex arrays, which the import owns

    ff_ply_integers face_sizes; // corners of each face; may be under 3
    ff_ply_integers corners;    // of all faces in turn
    ff_ply_floats corner_uvs;   // 2 a corner
    ff_ply_floats face_colors;  // 4 a face, linear
    ff_ply_integers face_ids;
    ff_ply_integers face_textures;
    ff_ply_integers edges; // 2 an edge
} ff_ply;

// Given the header, and the rest zero. Release the result whether or not this succeeds.
bool ff_ply_read(ff_import *import, ff_ply *ply);
void ff_ply_release(ff_ply *ply);
