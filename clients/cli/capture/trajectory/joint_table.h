// Joint values as rows of text, under a header that names the joints.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/scene.h"

enum { FF_MOST_JOINT_COLUMNS = 10000 };

typedef struct {
    ff_names joints;
    size_t row_count;     // at least one
    const double *values; // row by row, in radians or metres
    const double *times;  // in seconds from the first row, never decreasing; or NULL
} ff_joint_table;

// Either may be absent.
typedef struct {
    ff_names columns; // in place of the header
    ff_names joints;  // the columns to keep; by default all that are not a time or a count
} ff_joint_table_desc;

// The table lives in `arena`. Errors name the line.
bool ff_joint_table_read(const ff_joint_table_desc *desc, ff_bytes text, ff_arena *arena,
                         ff_joint_table *table, ff_error *error);
