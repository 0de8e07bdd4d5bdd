// Nearly all of a 3MF model is rows such as <vertex .../> and <triangle .../>, and a tree of them
// would take five times the memory of their text. So the model's tree has one stand-in for each run
// of rows, which is parsed only while it is read.
#pragma once

#include "server/importer/formats/xml/xml.h"

// Starts as {0}; free `runs.items`.
typedef struct {
    ff_file file;
    FF_ARRAY(ff_bytes) runs; // within the file; empty once they have been read
} ff_3mf_rows;

// Like ff_xml_open, for a <model>.
ff_xml_document *ff_3mf_open_model(ff_import *import, ff_file file, ff_3mf_rows *rows);

typedef bool (*ff_3mf_row_reader)(void *context, const ff_xml *row);

// Calls `read` for each child of `list` that has that name, in the file's order. Once for a list.
bool ff_3mf_read_rows(ff_import *import, const ff_3mf_rows *rows, const ff_xml *list,
                      const char *name, ff_3mf_row_reader read, void *context);
