// Whole reads and writes, and errno as an ff_error. Any thread.
#pragma once

#include <sys/types.h>

#include "protocol/base/buffer.h"

// Sets the detail to "<what>: <errno's text>" and the code to FF_ERR_DISK_FULL (ENOSPC, EDQUOT,
// EFBIG), FF_ERR_OUT_OF_MEMORY, FF_ERR_BUSY (out of descriptors or processes) or FF_ERR_INTERNAL.
// errno is left as it was.
void ff_error_set_errno(ff_error *error, const char *format, ...) FF_PRINTF(2);
#define ff_fail_errno(...) (ff_error_set_errno(__VA_ARGS__), ff_false())

// These three work on blocking descriptors, carry on after a signal, and set errno if they fail.
bool ff_write_all(int descriptor, const void *data, size_t size);
// Returns `size`, less if the input ends first, or -1.
ssize_t ff_read_all(int descriptor, void *data, size_t size);
// Appends all that is left of the input.
bool ff_read_rest(int descriptor, ff_buffer *content);

// Closes the descriptor unless it is negative, and sets it to -1. errno is left as it was.
void ff_close(int *descriptor);

// Seconds on a clock that never goes back.
double ff_monotonic_seconds(void);
