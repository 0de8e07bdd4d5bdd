// Copies one store into another.
#pragma once

#include "server/store/store.h"

typedef struct {
    uint64_t assets, scenes; // that were copied
    uint64_t present;        // of both kinds, which were there already
} ff_copy_totals;

// Scenes keep their revisions and their automatic ids. One that `to` has at another revision is
// FF_ERR_STALE_REVISION, and stays as it is. After any failure the copy may be run again.
bool ff_store_copy(ff_store *from, ff_store *to, ff_copy_totals *totals, ff_error *error);
