// A text line by line, for the pose files that are no tables.
#pragma once

#include "protocol/base/buffer.h"

// Starts with its first member; free `line`.
typedef struct {
    ff_bytes rest;
    size_t number;  // of the line in hand, from 1
    ff_buffer line; // without its break, or a byte-order mark
} ff_lines;

// NULL at the end, or if `line` has failed.
const char *ff_next_line(ff_lines *lines);
// The same, but it passes over empty lines and comments.
const char *ff_next_full_line(ff_lines *lines);

// Reads up to `most` numbers from `*text`, moves it past them and what separates them from the next
// word, and returns their count.
size_t ff_take_numbers(const char **text, const char *separators, double *numbers, size_t most);

// Puts the line's number before the error. Returns false.
bool ff_fail_at_line(ff_error *error, size_t line);
