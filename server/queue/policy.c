#include "server/queue/policy.h"

#include "protocol/base/maths.h"
#include "server/wire/message.h"

// A view of at most this fraction of the total credit is never held up by other connections.
enum { SMALL_VIEW_DIVISOR = 256 };

enum { IMMEDIATE_RESPAWNS = 3 };

static const double BULK_TO_STREAM_TIME = 0.25;
static const double SHARE_QUANTUM = 0.02;
static const double LARGEST_SHARE_BALANCE = 10;
static const double FIRST_RESPAWN_DELAY = 0.1;
static const double LONGEST_RESPAWN_DELAY = 5;

// Connections share three quarters of the total, and none may hold more than it leaves free. So
// each reader that stalls takes less than the one before, and the last quarter is left for
// connections that hold nothing.
uint64_t ff_credit_room(const ff_credit *credit) {
    uint64_t shared = credit->total_limit - credit->total_limit / 4;
    if (credit->connection_held >= credit->connection_limit ||
        credit->total_held + credit->connection_held >= shared) {
        return 0;
    }
    return FF_MIN(credit->connection_limit - credit->connection_held,
                  (shared - credit->total_held - credit->connection_held + 1) / 2);
}

bool ff_credit_admits(const ff_credit *credit, uint64_t size) {
    if (ff_credit_room(credit) > 0) {
        return true;
    }
    return credit->connection_held == 0 &&
           (credit->total_held == 0 || credit->total_held < credit->total_limit ||
            size <= credit->total_limit / SMALL_VIEW_DIVISOR);
}

uint32_t ff_slice_length(double view_cost, double slice_seconds, size_t views_left,
                         size_t workers) {
    if (view_cost <= 0) {
        return 1;
    }
    double even_share = ceil((double)views_left / (double)FF_MAX(workers, 1));
    double length = fmin(round(slice_seconds / view_cost), even_share);
    return (uint32_t)FF_CLAMP(length, 1, FF_MAX_SLICE_VIEWS);
}

// A first view also pays for uploads and shaders, so a lower figure is believed at once.
double ff_revise_cost(double estimate, double measured) {
    return estimate <= 0 || measured < estimate ? measured : (estimate + measured) / 2;
}

uint32_t ff_thread_share(uint32_t cores, uint32_t busy, uint32_t rank) {
    return FF_MAX(cores / busy + (rank < cores % busy), 1);
}

void ff_share_note_stream(ff_share *share, double seconds) {
    share->owed = fmin(share->owed + seconds * BULK_TO_STREAM_TIME, LARGEST_SHARE_BALANCE);
}

// Time that no stream wanted settles what is owed, but is not held against bulk work later.
void ff_share_note_bulk(ff_share *share, double seconds, bool was_due) {
    double least = was_due ? -LARGEST_SHARE_BALANCE : fmin(share->owed, 0);
    share->owed = fmax(share->owed - seconds, least);
}

bool ff_share_is_due(const ff_share *share) {
    return share->owed >= SHARE_QUANTUM;
}

double ff_respawn_delay(uint32_t deaths) {
    if (deaths <= IMMEDIATE_RESPAWNS) {
        return 0;
    }
    return fmin(FIRST_RESPAWN_DELAY * exp2(deaths - IMMEDIATE_RESPAWNS - 1), LONGEST_RESPAWN_DELAY);
}
