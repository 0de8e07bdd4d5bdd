// Reads one element of a PLY file by its properties' names, as the layouts of splats need it.
// Several tables of a file may be read side by side.
#pragma once

#include "server/importer/formats/ply/record.h"

enum { FF_PLY_ABSENT = -1, FF_PLY_MOST_REST = 3 * 80 }; // degree 8

typedef struct {
    const ff_ply_element *element;
    ff_ply_reader reader; // its `scalars` hold the last record
} ff_ply_table;

// The place in a record of a property that is no list, or FF_PLY_ABSENT.
ptrdiff_t ff_ply_place(const ff_ply_element *element, const char *name);

// The places of the spherical harmonics after the first: all of red, then of green, then of blue.
typedef struct {
    ptrdiff_t places[FF_PLY_MOST_REST];
    size_t count; // of one channel
} ff_ply_rest;

bool ff_ply_find_rest(ff_import *import, const ff_ply_element *element, ff_ply_rest *rest);

// Goes to the first record of one of the header's elements. Close the table whatever the result;
// one that is all zero may be closed too.
bool ff_ply_table_open(ff_import *import, const ff_ply_header *header,
                       const ff_ply_element *element, ff_ply_table *table);
void ff_ply_table_close(ff_ply_table *table);

static inline bool ff_ply_table_next(ff_ply_table *table, size_t index) {
    return ff_ply_reader_next(&table->reader, table->element, index);
}
