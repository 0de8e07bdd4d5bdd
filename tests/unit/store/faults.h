// Makes the store's calls that change the disk go wrong, from a chosen one on.
#pragma once

#include <stdbool.h>

typedef enum {
    NO_FAULT,
    KILLED,   // SIGKILL before the call, or halfway through it if it writes
    DISK_FULL // each call that needs room fails from then on; the first write gets halfway
} fault;

// The fault begins after `calls` more have gone well. This also empties the trace.
void plan_fault(fault kind, int calls);
bool fault_has_begun(void);

// A letter for each call since: Write, flush a File, flush a Directory, Make one, Rename, Unlink.
const char *call_trace(void);
