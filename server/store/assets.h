// Uploaded files. Thread-safe and blocking. An `id` may be any text from a client: one that is
// malformed or unknown is FF_ERR_NOT_FOUND. JSON is appended to the buffer that is given.
#pragma once

#include <stdatomic.h>

#include "protocol/document/sources.h"
#include "server/store/store.h"

typedef struct {
    char text[FF_ASSET_ID_LENGTH + 1];
} ff_asset_id;

// A file on its way in. One thread at a time.
typedef struct ff_upload ff_upload;

// `name` is a hint and `entry` the model to take from a zip; each may be NULL. A transient upload
// becomes an asset that is neither durable nor listed, and that stored scenes cannot use.
typedef struct {
    const char *name;
    const char *entry;
    bool transient;
    bool unpainted;               // as in ff_import_job; only for a transient upload
    const atomic_bool *abandoned; // or NULL; once true, ends an import that nobody else awaits
} ff_upload_desc;

bool ff_upload_create(ff_store *store, const ff_upload_desc *desc, ff_upload **upload,
                      ff_error *error);
// Fails with FF_ERR_TOO_LARGE past the asset_bytes limit.
bool ff_upload_write(ff_upload *upload, ff_bytes bytes, ff_error *error);

typedef struct {
    ff_asset_id id;
    bool created; // false if the asset was known
} ff_upload_result;

// Imports the file and makes it durable, which may take minutes. Call it once.
bool ff_upload_finish(ff_upload *upload, ff_upload_result *result, ff_buffer *description,
                      ff_error *error);
// Removes what is left of the upload. A transient asset lasts until this call.
void ff_upload_destroy(ff_upload **upload);

bool ff_store_describe_asset(ff_store *store, const char *id, ff_buffer *description,
                             ff_error *error);
// {"assets":[description...],"next":id or null}. A page of large descriptions may end early.
bool ff_store_list_assets(ff_store *store, ff_page page, ff_buffer *json, ff_error *error);
// Fails with FF_ERR_IN_USE while a stored scene uses the asset.
bool ff_store_delete_asset(ff_store *store, const char *id, ff_error *error);

// An ff_sources.find_asset whose context is the store. After the first call for an asset, it costs
// one look at the store and a copy of the names, and it goes on working while a bucket is away.
bool ff_store_find_asset(void *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error);
// Saves that look, if the store is a bucket and one since that monotonic time has found the asset.
bool ff_store_recall_asset(ff_store *store, const char *id, double since, ff_arena *arena,
                           ff_asset_facts *facts);
