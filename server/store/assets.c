// Looking up, listing and deleting assets; upload.c makes them.
#include "server/store/assets.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "server/store/hex.h"
#include "server/store/internal.h"
#include "server/system/io.h"

enum { PAGE_BYTES = 16 << 20 };

static bool is_id(const char *text) {
    return ff_hex_begins(text, FF_ASSET_ID_LENGTH) && text[FF_ASSET_ID_LENGTH] == '\0';
}

static bool fail_unknown(const char *id, ff_error *error) {
    return ff_fail(error, FF_ERR_NOT_FOUND, "there is no asset \"%.100s\"", id);
}

bool ff_asset_is_transient(const ff_store *store, const char *id) {
    return strncmp(id, store->directory.session, FF_SESSION_LENGTH) == 0;
}

ff_store_path ff_asset_path(const ff_store *store, const char *id, const char *file) {
    const char *folder = ff_asset_is_transient(store, id) ? FF_TEMPORARY_FOLDER : FF_ASSETS_FOLDER;
    return ff_path_format("%s/%.*s%s%s", folder, FF_ASSET_ID_LENGTH, id, *file ? "/" : "", file);
}

bool ff_asset_check(const ff_store *store, const char *id, ff_error *error) {
    if (!is_id(id)) {
        return fail_unknown(id, error);
    }
    if (ff_file_exists(&store->directory, ff_asset_path(store, id, "").text)) {
        return true;
    }
    return errno == ENOENT ? fail_unknown(id, error)
                           : ff_fail_errno(error, "cannot look for asset %s", id);
}

bool ff_asset_read_origin(const ff_store *store, const char *id, ff_import_job *job,
                          ff_error *error) {
    ff_buffer content = {0};
    ff_store_path path = ff_asset_path(store, id, FF_ORIGIN_FILE);
    bool sound = ff_file_read(&store->directory, path.text, &content, error);
    cJSON *origin = sound ? ff_json_parse(ff_buffer_bytes(&content), NULL, error) : NULL;
    const char *name = cJSON_GetStringValue(ff_json_member(origin, "name"));
    const char *entry = cJSON_GetStringValue(ff_json_member(origin, "entry"));
    if (name && entry) {
        snprintf(job->name, sizeof job->name, "%s", name);
        snprintf(job->entry, sizeof job->entry, "%s", entry);
    } else if (sound) {
        sound = ff_fail(error, FF_ERR_INTERNAL, "%s in the data directory is damaged", path.text);
    }
    cJSON_Delete(origin);
    ff_buffer_free(&content);
    return sound;
}

static bool read_description(const ff_store *store, const char *id, ff_buffer *description,
                             ff_error *error) {
    if (!is_id(id)) {
        return fail_unknown(id, error);
    }
    ff_store_path path = ff_asset_path(store, id, FF_DESCRIPTION_FILE);
    if (ff_file_read(&store->directory, path.text, description, error)) {
        return true;
    }
    return error->code == FF_ERR_NOT_FOUND ? fail_unknown(id, error) : false;
}

// The stored description, with the name of its file from the origin.
bool ff_store_describe_asset(ff_store *store, const char *id, ff_buffer *description,
                             ff_error *error) {
    size_t start = description->size;
    ff_import_job origin = {0};
    if (!read_description(store, id, description, error)) {
        return false;
    }
    const uint8_t *end = memrchr(description->data + start, '}', description->size - start);
    if (end && ff_asset_read_origin(store, id, &origin, &(ff_error){0})) {
        ff_buffer_truncate(description, (size_t)(end - description->data));
        ff_buffer_append_text(description, ",\"name\":");
        ff_json_string(&(ff_json_writer){description}, NULL,
                       *origin.entry ? origin.entry : origin.name);
        ff_buffer_append_text(description, "}");
    }
    return !description->failed || ff_fail_memory(error);
}

bool ff_store_find_asset(void *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error) {
    ff_facts_cache *cache = &((ff_store *)store)->facts;
    if (!ff_asset_check(store, id, error)) {
        return false;
    }
    if (ff_facts_recall(cache, id, arena, facts, error)) {
        return true;
    }
    ff_buffer description = {0};
    bool found = error->code == FF_ERR_NOT_FOUND &&
                 read_description(store, id, &description, error) &&
                 ff_facts_learn(cache, id, ff_buffer_bytes(&description), arena, facts, error);
    ff_buffer_free(&description);
    return found;
}

static bool write_page(ff_store *store, ff_listing *listing, ff_page page, ff_buffer *buffer,
                       ff_error *error) {
    ff_json_writer json = {buffer};
    ff_json_begin_object(&json, NULL);
    ff_json_begin_array(&json, "assets");
    ff_buffer description = {0};
    const char *last = page.after;
    bool readable = true;
    size_t at = ff_listing_seek(listing, page.after);
    for (size_t count = 0; readable && at < listing->names.count; at++) {
        if (count == page.limit || (count > 0 && buffer->size > PAGE_BYTES)) {
            break;
        }
        ff_buffer_truncate(&description, 0);
        if (ff_store_describe_asset(store, listing->names.items[at], &description, error)) {
            ff_json_raw(&json, NULL, (const char *)description.data);
            last = listing->names.items[at];
            count++;
        } else {
            readable = error->code == FF_ERR_NOT_FOUND; // deleted since, or a stray file
        }
    }
    ff_buffer_free(&description);
    ff_json_end_array(&json);
    ff_json_string(&json, "next", at < listing->names.count ? last : NULL);
    ff_json_end_object(&json);
    return readable && (!buffer->failed || ff_fail_memory(error));
}

bool ff_store_list_assets(ff_store *store, ff_page page, ff_buffer *json, ff_error *error) {
    ff_listing listing = {0};
    bool listed = ff_folder_list(&store->directory, FF_ASSETS_FOLDER, &listing, error) &&
                  write_page(store, &listing, page, json, error);
    ff_listing_free(&listing);
    return listed;
}

static bool withdraw(ff_store *store, const char *id, const char *remains, ff_error *error) {
    const ff_directory *directory = &store->directory;
    ff_store_path folder = ff_path_format(FF_ASSETS_FOLDER "/%s", id);
    if (renameat(directory->root, folder.text, directory->root, remains) != 0) {
        return errno == ENOENT ? fail_unknown(id, error)
                               : ff_fail_errno(error, "cannot remove asset %s", id);
    }
    return ff_folder_flush(directory, FF_ASSETS_FOLDER, error);
}

bool ff_store_delete_asset(ff_store *store, const char *id, ff_error *error) {
    ff_store_path remains = ff_temporary_path(&store->directory);
    int lock = -1;
    bool deleted =
        ff_asset_check(store, id, error) && ff_lock_all_scenes(&store->directory, &lock, error) &&
        ff_scenes_check_unused(store, id, error) && withdraw(store, id, remains.text, error);
    ff_close(&lock);
    if (deleted) {
        ff_path_remove(&store->directory, remains.text);
        ff_packs_remove_of(store, id);
        ff_facts_forget(&store->facts, id);
    }
    return deleted;
}
