// Lists of points or directions: an N x 3 array in NumPy's format, or a text with three numbers a
// row.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/base/maths.h"

typedef FF_ARRAY(ff_vec3) ff_vectors;

// Appends at least one vector, all finite.
bool ff_vectors_parse(ff_bytes bytes, ff_vectors *vectors, ff_error *error);
