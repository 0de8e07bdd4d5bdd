// An asset's description, as it is stored. Each version of the importer may know more of an upload
// than the one before, so the description is renewed along with the asset's pack.
#pragma once

#include "server/store/store.h"

// Appends the description that an importer's report gives.
bool ff_description_write(const char *id, ff_bytes report, ff_buffer *description, ff_error *error);

// Replaces the `stored` one, if the report gives another. The asset is of use without that, so a
// failure is only logged.
void ff_description_renew(ff_store *store, const char *id, ff_bytes stored, ff_bytes report);
