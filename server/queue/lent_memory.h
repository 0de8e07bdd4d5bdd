// Memory that a client on this machine lends for one request, and where its views lie in it.
// Workers draw into it, and the daemon never reads it.
#pragma once

#include "protocol/document/request.h"
#include "server/wire/block.h"

// A range of a memfd. Its size is 0 if there is none.
typedef struct {
    int descriptor;
    uint64_t offset, size;
} ff_lent_memory;

// Fails unless a worker can map the range and write to it, now and later.
bool ff_lent_memory_check(const ff_lent_memory *memory, ff_error *error);

// Starts as {0}, which places nothing.
typedef struct {
    ff_lent_memory rest;     // what no view has yet
    ff_plane_places *stacks; // of a batch: where each view of its first row lies
    bool is_open;
} ff_lent_layout;

// Takes a descriptor of its own, unless the request has no use for the memory: its outputs are not
// all raw, or it is a batch that does not fit. False if there is no memory or descriptor.
bool ff_lent_layout_open(ff_lent_layout *layout, const ff_lent_memory *memory,
                         const ff_request *request);
void ff_lent_layout_close(ff_lent_layout *layout);

// Call it for each view in order. The result's `is_lent` is 0 if the view has no place there.
ff_plane_places ff_lent_layout_place(ff_lent_layout *layout, const ff_request *request,
                                     size_t index, const ff_plane_layout *planes);
