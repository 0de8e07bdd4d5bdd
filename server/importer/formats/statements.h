// Reads OBJ and ASCII STL, whose lines are a keyword and its arguments.
#pragma once

#include "server/importer/context/import.h"
#include "server/importer/formats/scan.h"

typedef struct {
    ff_import *import;
    const char *format; // for messages
    ff_bytes rest;
    size_t line_number;
    ff_buffer joined; // a statement that goes on after a backslash; the caller frees it
} ff_statements;

// Refuses a file that is not plain text.
bool ff_statements_open(ff_statements *text, ff_import *import, const char *format);

// Skips empty lines; a comment has a keyword that starts with "#". The results last until the next
// call. False at the end, and if there is no memory: `joined.failed` then says so.
bool ff_statements_next(ff_statements *text, ff_bytes *keyword, ff_bytes *arguments);

// Reads up to `most` numbers and returns their count; 0, with a refusal, if it is under `least`.
size_t ff_statements_numbers(const ff_statements *text, ff_bytes arguments, size_t least,
                             size_t most, double *numbers);
