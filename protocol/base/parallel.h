// Runs independent pieces of work on the cores that the process may use.
#pragma once

#include <stddef.h>

// Calls `run` once for each index below `count`, starting them in order, and returns when all are
// done. The caller works too, so it cannot fail. Calls may nest: they share the spare cores.
void ff_parallel_for(size_t count, void (*run)(void *context, size_t index), void *context);
