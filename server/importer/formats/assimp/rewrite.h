// Rewrites OBJ and STL text in the one plain form that Assimp reads correctly. Left to itself it
// silently drops a line that has a BOM, an indent or a bad number, and rounds far-off positions.
#pragma once

#include "server/importer/context/import.h"
#include "server/importer/formats/scan.h"

typedef struct {
    ff_import *import;
    const char *format; // for messages
    ff_bytes rest;
    size_t line_number;
    ff_buffer joined; // a statement that took several lines
    ff_vec3 origin;   // taken off every position
    ff_buffer out;
} ff_rewriter;

// `import->file` without its BOM. Refuses what is not text.
bool ff_open_text(ff_import *import, const char *format, ff_bytes *text);

// `vertex` is the keyword of a position. Release the rewriter whatever
// the result.
bool ff_rewriter_start(ff_rewriter *rewriter, ff_import *import, const char *format,
                       const char *vertex);
void ff_rewriter_release(ff_rewriter *rewriter);

// The next statement's first word and the rest of it. False at the end.
bool ff_rewriter_next(ff_rewriter *rewriter, ff_bytes *keyword, ff_bytes *arguments);

// Writes `keyword` and from `least` to `most` of the numbers in `arguments`: all `most` if there
// are that many, else `least`. For a position, the first three lose the origin.
// Returns how many it wrote; 0 on failure.
size_t ff_rewrite_numbers(ff_rewriter *rewriter, const char *keyword, ff_bytes arguments,
                          size_t least, size_t most, bool is_position);

void ff_write_statement(ff_buffer *out, const char *keyword, ff_bytes arguments);
