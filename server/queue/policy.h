// The scheduler's arithmetic, with no state of its own. Times are in seconds.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t connection_limit, total_limit;
    uint64_t connection_held, total_held;
} ff_credit;

// The bytes that a connection may take now.
uint64_t ff_credit_room(const ff_credit *credit);
// Whether a view of `size` bytes may go, if need be as the only one of its slice.
bool ff_credit_admits(const ff_credit *credit, uint64_t size);

// The views of the next slice. `view_cost` is 0 while it is unknown.
uint32_t ff_slice_length(double view_cost, double slice_seconds, size_t views_left, size_t workers);
// The cost of a view, given the earlier estimate (or 0) and a new measurement.
double ff_revise_cost(double estimate, double measured);

// The threads of the worker that is `rank`, from 0, among the `busy` ones that draw on the cores.
uint32_t ff_thread_share(uint32_t cores, uint32_t busy, uint32_t rank);

// Bulk work's claim on time that streams would otherwise take. Starts as {0}.
typedef struct {
    double owed;
} ff_share;

// A stream has used a worker while bulk work was waiting.
void ff_share_note_stream(ff_share *share, double seconds);
// `was_due`: the slice went ahead of streams.
void ff_share_note_bulk(ff_share *share, double seconds, bool was_due);
bool ff_share_is_due(const ff_share *share);

// Before the next start of a worker that has died this often in a row without drawing a view.
double ff_respawn_delay(uint32_t deaths);
