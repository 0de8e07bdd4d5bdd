// Reads a PLY file's body one record at a time, whatever its encoding.
#pragma once

#include "server/importer/formats/ply/header.h"

typedef FF_ARRAY(double) ff_ply_list;

typedef struct {
    ff_import *import;
    ff_ply_encoding encoding;
    ff_bytes rest;
    ff_bytes line; // what is left of it, in ASCII
    size_t line_number;

    // The last record. A value that its element lacks is stale.
    double values[FF_PLY_ROLES];
    ff_ply_list corners, corner_uvs;
    double *scalars; // if the caller gives room for them: its values by their places
} ff_ply_reader;

ff_ply_reader ff_ply_reader_start(ff_import *import, const ff_ply_header *header);
// `index` is the record's place in its element, for messages.
bool ff_ply_reader_next(ff_ply_reader *reader, const ff_ply_element *element, size_t index);
void ff_ply_reader_release(ff_ply_reader *reader);
