// The memory that all sockets keep in ephemeral scenes and in streams. What several of them share,
// such as the stored scene of many streams, counts once. Loop thread only.
#pragma once

#include "protocol/base/map.h"
#include "protocol/document/request.h"

// Starts as {0}.
typedef struct {
    ff_map entries;
    uint64_t bytes; // as each entry was last measured
} ff_ledger;

// An ephemeral scene, a state of a stream, or with neither nothing. It must be struck off before it
// is released.
typedef struct {
    const ff_scene *scene;
    const ff_request *request;
} ff_holding;

// Enters `coming` and strikes `going` off. Fails, changing nothing, if that would pass `limit`.
bool ff_ledger_replace(ff_ledger *ledger, ff_holding coming, ff_holding going, uint64_t limit,
                       ff_error *error);
// Enters one more reference to a holding that is entered already.
void ff_ledger_repeat(ff_ledger *ledger, ff_holding holding);
void ff_ledger_strike(ff_ledger *ledger, ff_holding holding);

// As they are now. It looks at every entry.
uint64_t ff_ledger_bytes(const ff_ledger *ledger);
void ff_ledger_free(ff_ledger *ledger);
