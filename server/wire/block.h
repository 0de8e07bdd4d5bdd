// The shared memory of one slice: a progress record, then each view's planes.
#pragma once

#include <stdatomic.h>

#include "protocol/view.h"

enum { FF_PLANE_ALIGNMENT = 64, FF_FIRST_VIEW_OFFSET = FF_PLANE_ALIGNMENT };

// The worker claims each view before it starts on it, and the daemon may take back those that are
// not claimed yet. So the daemon knows what a dead worker was doing, and needs no answer from a
// busy one to move work elsewhere.
typedef struct {
    _Atomic uint64_t claims;   // views claimed in the low half, views on offer in the high half
    _Atomic double claimed_at; // of the latest claim, on the monotonic clock; 0 before the first
    _Atomic uint32_t threads;  // that the worker may draw with just now; the daemon sets it
    _Atomic bool abandoned;    // nobody wants the views any more; the daemon sets it
} ff_progress;

void ff_progress_offer(ff_progress *progress, uint32_t views);
// Claims the next view; false if it is no longer on offer.
bool ff_progress_claim(ff_progress *progress, double now);
uint32_t ff_progress_claimed(const ff_progress *progress);
// Cuts the offer to `kept` views, or to those claimed if they are more. Returns what is left of it.
uint32_t ff_progress_withdraw(ff_progress *progress, uint32_t kept);

// Where each of a view's planes is, counted from the first.
typedef struct {
    size_t offsets[FF_OUTPUT_COUNT];
    size_t sizes[FF_OUTPUT_COUNT]; // 0 for those that it lacks
    size_t size;                   // a multiple of FF_PLANE_ALIGNMENT
} ff_plane_layout;

ff_plane_layout ff_lay_out_planes(const ff_view *view);

static inline size_t ff_align_plane(size_t size) {
    return size + -size % FF_PLANE_ALIGNMENT;
}

// Where a worker draws a view: in the slice's block, or in memory that the client has lent.
typedef struct {
    uint64_t is_lent;
    uint64_t offsets[FF_OUTPUT_COUNT]; // from the start of that memory
} ff_plane_places;

// The planes of a layout that begins at `offset`.
ff_plane_places ff_place_planes(const ff_plane_layout *layout, uint64_t offset);
