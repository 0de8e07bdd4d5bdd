// NumPy's .npy files: reading arrays of numbers, and the header of any array.
#pragma once

#include "protocol/base/buffer.h"

enum { FF_NPY_MOST_SIDES = 4 };

typedef struct {
    size_t sides[FF_NPY_MOST_SIDES];
    size_t side_count; // at least 1
    size_t count;      // of numbers
    size_t number_size;
    bool is_whole;
    bool first_side_is_fastest; // Fortran's order
    const uint8_t *numbers;     // in the file
} ff_npy_array;

bool ff_is_npy(ff_bytes file);
// Takes little-endian floats and signed integers, of 4 or 8 bytes.
bool ff_npy_read(ff_bytes file, ff_npy_array *array, ff_error *error);
// `index` counts with the last side fastest, whatever the file's order.
double ff_npy_number(const ff_npy_array *array, size_t index);

enum { FF_NPY_STACK_HEADER_SIZE = 128 };

// `dtype` is as NumPy writes it. False if the header cannot hold all that.
bool ff_npy_stack_header(const char *dtype, const size_t *sides, size_t side_count,
                         char header[FF_NPY_STACK_HEADER_SIZE]);
