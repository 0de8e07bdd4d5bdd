// What the store's own files share.
#pragma once

#include "server/store/assets.h"
#include "server/store/directory.h"
#include "server/store/facts.h"
#include "server/store/flights.h"
#include "server/store/importer.h"
#include "server/store/scene_cache.h"
#include "server/store/storage.h"

struct ff_store {
    ff_limits limits;
    ff_directory directory;
    const ff_storage *storage;
    ff_bucket *bucket; // NULL unless that is the storage
    uint64_t cache_bytes;
    ff_importer importer;
    ff_flights imports; // by an asset's id or a pack's name
    ff_facts_cache facts;
    ff_scene_cache scenes;
    atomic_ullong packs_built, scene_writes, scene_compactions;
};

#define FF_WHOLE_LISTING ((ff_page){NULL, SIZE_MAX})

bool ff_is_asset_id(const char *text);
bool ff_fail_unknown_asset(const char *id, ff_error *error);
// A transient asset's id begins with the session, and its folder is a temporary one.
bool ff_asset_is_transient(const ff_store *store, const char *id);
// The store's, or for a transient asset the directory's.
const ff_storage *ff_storage_of(const ff_store *store, const char *id);
// The path of an asset's file, or of its folder if `file` is empty. `id` is well-formed.
ff_store_path ff_asset_path(const ff_store *store, const char *id, const char *file);
// FF_ERR_NOT_FOUND unless `id`, which may be any text, is an asset's.
bool ff_asset_check(ff_store *store, const char *id, ff_error *error);
// Of an asset that has just been found to exist.
bool ff_asset_read_facts(ff_store *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error);
// Sets the job's `name` and `entry`.
bool ff_origin_read(const ff_buffer *origin, const char *id, ff_import_job *job, ff_error *error);
// In place of ff_upload_finish, for an asset of another store. Fails unless it has that id.
bool ff_upload_finish_copy(ff_upload *upload, const char *id, ff_buffer *description,
                           ff_error *error);

// Runs the importer on `run.upload`, which it closes, and leaves what it makes at the temporary
// `product`.
bool ff_pack_make(ff_store *store, ff_import_run run, const char *product, ff_buffer *report,
                  ff_error *error);

// The cache's files are named after an asset's id, or else begin with this.
#define FF_RENDER_PREFIX "render-"

ff_store_path ff_cache_path(const char *name);
// Moves a product into the cache, or removes it: if that fails, or if it does not fit and is not
// pinned, which is no failure.
bool ff_cache_install(ff_store *store, const char *product, const char *name, ff_error *error);
void ff_cache_remove_of(ff_store *store, const char *id);
// Removes what is over the budget, the packs of assets that are gone, and spare files that are old.
void ff_cache_trim(ff_store *store, bool even_if_it_fits);

// FF_ERR_IN_USE if a stored scene uses the asset. The caller sees to it that none begins to.
bool ff_scenes_check_unused(ff_store *store, const char *id, ff_error *error);
// Stores a scene of another store, unless it is there at that revision. FF_ERR_STALE_REVISION if it
// is there at another.
bool ff_scene_adopt(ff_store *store, const char *name, const ff_revision *revision,
                    const ff_scene *scene, bool *created, ff_error *error);
