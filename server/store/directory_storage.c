// Assets and scenes in the data directory. An asset's folder comes and goes by one rename.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "server/store/internal.h"
#include "server/store/scene_file.h"
#include "server/system/io.h"

static bool read_asset(ff_store *store, const char *id, ff_asset_texts *texts, ff_error *error) {
    const ff_directory *directory = &store->directory;
    if (!texts) {
        return ff_file_exists(directory, ff_asset_path(store, id, "").text) ||
               (errno == ENOENT ? ff_fail_unknown_asset(id, error)
                                : ff_fail_errno(error, "cannot look for asset %s", id));
    }
    if (!ff_file_read(directory, ff_asset_path(store, id, FF_DESCRIPTION_FILE).text,
                      &texts->description, error)) {
        return error->code == FF_ERR_NOT_FOUND ? ff_fail_unknown_asset(id, error) : false;
    }
    // Without it, the asset is still of use while its pack lasts.
    return ff_file_read(directory, ff_asset_path(store, id, FF_ORIGIN_FILE).text, &texts->origin,
                        error) ||
           error->code == FF_ERR_NOT_FOUND;
}

static bool open_upload(ff_store *store, const char *id, int *file, ff_error *error) {
    return ff_file_open(&store->directory, ff_asset_path(store, id, FF_UPLOAD_FILE).text, file,
                        error);
}

static bool add_asset(ff_store *store, const char *id, const char *folder, bool *created,
                      ff_error *error) {
    const ff_directory *directory = &store->directory;
    if (!ff_folder_flush(directory, folder, error)) {
        return false;
    }
    *created =
        renameat(directory->root, folder, directory->root, ff_asset_path(store, id, "").text) == 0;
    // Another daemon may have been quicker with the same file.
    return *created || errno == ENOTEMPTY || errno == EEXIST ||
           ff_fail_errno(error, "cannot store the upload");
}

static bool describe_asset(ff_store *store, const char *id, ff_bytes description, ff_error *error) {
    const ff_directory *directory = &store->directory;
    ff_store_path written = ff_temporary_path(&store->directory);
    bool done = ff_file_write(directory, written.text, description, true, error) &&
                (renameat(directory->root, written.text, directory->root,
                          ff_asset_path(store, id, FF_DESCRIPTION_FILE).text) == 0 ||
                 ff_fail_errno(error, "cannot store the description of asset %s", id));
    if (!done) {
        ff_path_remove(directory, written.text);
    }
    return done && ff_folder_flush(directory, ff_asset_path(store, id, "").text, error);
}

static bool withdraw(ff_store *store, const char *id, const char *remains, ff_error *error) {
    const ff_directory *directory = &store->directory;
    ff_store_path folder = ff_path_format(FF_ASSETS_FOLDER "/%s", id);
    if (renameat(directory->root, folder.text, directory->root, remains) != 0) {
        return errno == ENOENT ? ff_fail_unknown_asset(id, error)
                               : ff_fail_errno(error, "cannot remove asset %s", id);
    }
    return ff_folder_flush(directory, FF_ASSETS_FOLDER, error);
}

static bool delete_asset(ff_store *store, const char *id, ff_error *error) {
    ff_store_path remains = ff_temporary_path(&store->directory);
    int lock = -1;
    bool deleted = ff_lock_all_scenes(&store->directory, &lock, error) &&
                   ff_scenes_check_unused(store, id, error) &&
                   withdraw(store, id, remains.text, error);
    ff_close(&lock);
    if (deleted) {
        ff_path_remove(&store->directory, remains.text);
    }
    return deleted;
}

static bool list_assets(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    (void)page;
    return ff_folder_list(&store->directory, FF_ASSETS_FOLDER, listing, error);
}

static bool list_scenes(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    (void)page;
    if (!ff_folder_list(&store->directory, FF_SCENES_FOLDER, listing, error)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < listing->names.count; i++) {
        if (ff_scene_file_name(listing->names.items[i])) {
            listing->names.items[kept++] = listing->names.items[i];
        }
    }
    listing->names.count = kept;
    return true;
}

static bool is_current(ff_store *store, const char *name, const ff_scene_state *state,
                       double seconds) {
    (void)seconds;
    return ff_scene_file_matches(&store->directory, name, state);
}

static bool read_scene(ff_store *store, const char *name, ff_buffer *content, ff_error *error) {
    return ff_file_read(&store->directory, ff_scene_file_path(name).text, content, error);
}

static bool catch_up(ff_held_scene *held, ff_error *error) {
    return ff_scene_file_catch_up(&held->store->directory, held->name, &held->state, error);
}

static bool begin_write(ff_held_scene *held, ff_error *error) {
    (void)error;
    held->exists = ff_file_exists(&held->store->directory, ff_scene_file_path(held->name).text);
    return true;
}

// A writer's lock already keeps deletions out.
static bool claim_asset(ff_held_scene *held, const char *id, ff_error *error) {
    return read_asset(held->store, id, NULL, error);
}

static bool replace(ff_held_scene *held, const ff_revision *revision, const ff_scene *scene,
                    ff_error *error) {
    return ff_scene_file_replace(&held->store->directory, held->name, &held->state, revision, scene,
                                 error);
}

static bool append(ff_held_scene *held, ff_bytes record, const ff_scene *scene, ff_error *error) {
    return ff_scene_file_append(&held->store->directory, held->name, &held->state, record, scene,
                                error);
}

static bool remove_scene(ff_held_scene *held, ff_error *error) {
    return ff_scene_file_remove(&held->store->directory, held->name, error);
}

const ff_storage ff_directory_storage = {read_asset,   open_upload, add_asset,   describe_asset,
                                         delete_asset, list_assets, list_scenes, is_current,
                                         read_scene,   catch_up,    begin_write, claim_asset,
                                         replace,      append,      remove_scene};
