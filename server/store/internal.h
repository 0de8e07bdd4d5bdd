// What the store's own files share.
#pragma once

#include "server/store/assets.h"
#include "server/store/directory.h"
#include "server/store/facts.h"
#include "server/store/flights.h"
#include "server/store/importer.h"
#include "server/store/scene_cache.h"

struct ff_store {
    ff_limits limits;
    ff_directory directory;
    ff_importer importer;
    ff_flights imports; // by an asset's id or a pack's name
    ff_facts_cache facts;
    ff_scene_cache scenes;
    atomic_ullong packs_built, scene_writes, scene_compactions;
};

// An asset is a folder of these three files, which comes and goes by one rename.
#define FF_UPLOAD_FILE "upload"
#define FF_ORIGIN_FILE "origin.json" // {"name","entry"}: what importing it again needs
#define FF_DESCRIPTION_FILE "description.json"

// A transient asset's id begins with the session, and its folder is a temporary one.
bool ff_asset_is_transient(const ff_store *store, const char *id);
// The path of an asset's file, or of its folder if `file` is empty. `id` is well-formed.
ff_store_path ff_asset_path(const ff_store *store, const char *id, const char *file);
// Sets the job's `name` and `entry`.
bool ff_asset_read_origin(const ff_store *store, const char *id, ff_import_job *job,
                          ff_error *error);
// FF_ERR_NOT_FOUND unless `id`, which may be any text, is an asset's.
bool ff_asset_check(const ff_store *store, const char *id, ff_error *error);

// Runs the importer on the file at `upload`, and leaves what it makes at the temporary `product`.
bool ff_pack_make(ff_store *store, ff_import_run run, const char *upload, const char *product,
                  ff_buffer *report, ff_error *error);
// Moves a product into the pack folder, or removes it and fails.
bool ff_pack_install(ff_store *store, const char *product, const char *name, ff_error *error);
void ff_packs_remove_of(ff_store *store, const char *id);
// Removes the packs of assets that are gone, and spare ones that are old or over the budget.
void ff_packs_prune(ff_store *store);

// FF_ERR_IN_USE if a stored scene uses the asset. The caller has locked all scenes.
bool ff_scenes_check_unused(ff_store *store, const char *id, ff_error *error);
