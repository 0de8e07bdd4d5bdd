// Splits the rows of a text table into cells, and reads numbers from them.
#pragma once

#include "protocol/base/buffer.h"

// Starts as {0}, and may be used for row after row.
typedef struct {
    ff_buffer text;          // the cells, each with a NUL after it
    FF_ARRAY(size_t) starts; // in `text`
} ff_cells;

// Splits the row at the start of `rest` and returns its length, line break included. A space as
// the separator stands for any run of blanks. Cells may be quoted as in RFC 4180; they are
// trimmed, and empty ones at the end are dropped. Check `text.failed`.
size_t ff_cells_split(ff_cells *cells, ff_bytes rest, char separator);
void ff_cells_free(ff_cells *cells);

// Empty past the end of the row.
const char *ff_cell(const ff_cells *cells, size_t index);

// `mark` becomes the decimal mark that the cell uses, '.' or ',', or 0 if it has none.
bool ff_cell_number(const char *cell, double *number, char *mark);
// Whether a number with a mark, such as 1,234, could be a thousand times what it seems.
bool ff_cell_could_be_thousands(const char *cell);
