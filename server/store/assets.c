// Looking up, listing and deleting assets; upload.c makes them.
#include "server/store/assets.h"

#include <stdio.h>
#include <string.h>

#include "server/store/internal.h"
#include "server/system/hex.h"
#include "server/system/io.h"

enum { PAGE_BYTES = 16 << 20 };

bool ff_is_asset_id(const char *text) {
    return ff_hex_begins(text, FF_ASSET_ID_LENGTH) && text[FF_ASSET_ID_LENGTH] == '\0';
}

bool ff_fail_unknown_asset(const char *id, ff_error *error) {
    return ff_fail(error, FF_ERR_NOT_FOUND, "there is no asset \"%.100s\"", id);
}

bool ff_asset_is_transient(const ff_store *store, const char *id) {
    return strncmp(id, store->directory.session, FF_SESSION_LENGTH) == 0;
}

ff_store_path ff_asset_path(const ff_store *store, const char *id, const char *file) {
    const char *folder = ff_asset_is_transient(store, id) ? FF_TEMPORARY_FOLDER : FF_ASSETS_FOLDER;
    return ff_path_format("%s/%.*s%s%s", folder, FF_ASSET_ID_LENGTH, id, *file ? "/" : "", file);
}

const ff_storage *ff_storage_of(const ff_store *store, const char *id) {
    return ff_asset_is_transient(store, id) ? &ff_directory_storage : store->storage;
}

static bool read_asset(ff_store *store, const char *id, ff_asset_texts *texts, ff_error *error) {
    return ff_is_asset_id(id) ? ff_storage_of(store, id)->read_asset(store, id, texts, error)
                              : ff_fail_unknown_asset(id, error);
}

bool ff_asset_check(ff_store *store, const char *id, ff_error *error) {
    return read_asset(store, id, NULL, error);
}

bool ff_origin_read(const ff_buffer *origin, const char *id, ff_import_job *job, ff_error *error) {
    cJSON *json = origin->size ? ff_json_parse(ff_buffer_bytes(origin), NULL, error) : NULL;
    const char *name = cJSON_GetStringValue(ff_json_member(json, "name"));
    const char *entry = cJSON_GetStringValue(ff_json_member(json, "entry"));
    if (name && entry) {
        snprintf(job->name, sizeof job->name, "%s", name);
        snprintf(job->entry, sizeof job->entry, "%s", entry);
    }
    cJSON_Delete(json);
    return (name && entry) ||
           ff_fail(error, FF_ERR_INTERNAL, "the " FF_ORIGIN_FILE " of asset %s is damaged", id);
}

// The stored description, with the name of its file from the origin.
bool ff_store_describe_asset(ff_store *store, const char *id, ff_buffer *description,
                             ff_error *error) {
    ff_asset_texts texts = {0};
    ff_import_job origin = {0};
    bool found = read_asset(store, id, &texts, error);
    const ff_bytes stored = ff_buffer_bytes(&texts.description);
    const uint8_t *end = found && stored.size ? memrchr(stored.data, '}', stored.size) : NULL;
    if (end && ff_origin_read(&texts.origin, id, &origin, &(ff_error){0})) {
        ff_buffer_append(description, stored.data, (size_t)(end - stored.data));
        ff_buffer_append_text(description, ",\"name\":");
        ff_json_string(&(ff_json_writer){description}, NULL,
                       *origin.entry ? origin.entry : origin.name);
        ff_buffer_append_text(description, "}");
    } else if (found) {
        ff_buffer_append(description, stored.data, stored.size);
    }
    ff_asset_texts_free(&texts);
    return found && (!description->failed || ff_fail_memory(error));
}

bool ff_asset_read_facts(ff_store *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error) {
    if (ff_facts_are_outdated(&store->facts, id)) {
        ff_facts_forget(&store->facts, id);
    }
    if (ff_facts_recall(&store->facts, id, arena, facts, error)) {
        return true;
    }
    ff_asset_texts texts = {0};
    bool found =
        error->code == FF_ERR_NOT_FOUND && read_asset(store, id, &texts, error) &&
        ff_facts_learn(&store->facts, id, ff_buffer_bytes(&texts.description), arena, facts, error);
    ff_asset_texts_free(&texts);
    return found;
}

bool ff_store_find_asset(void *context, const char *id, ff_arena *arena, ff_asset_facts *facts,
                         ff_error *error) {
    ff_store *store = context;
    const double start = ff_monotonic_seconds();
    if (ff_asset_check(store, id, error)) {
        bool known = ff_asset_read_facts(store, id, arena, facts, error);
        ff_facts_note_seen(&store->facts, id, start);
        return known;
    }
    if (error->code == FF_ERR_NOT_FOUND) {
        ff_facts_forget(&store->facts, id);
    }
    return error->code == FF_ERR_BUSY &&
           ff_facts_recall(&store->facts, id, arena, facts, &(ff_error){0});
}

bool ff_store_recall_asset(ff_store *store, const char *id, double since, ff_arena *arena,
                           ff_asset_facts *facts) {
    return store->bucket && ff_facts_seen_at(&store->facts, id) >= since &&
           ff_facts_recall(&store->facts, id, arena, facts, &(ff_error){0});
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
        last = listing->names.items[at];
        ff_buffer_truncate(&description, 0);
        if (ff_store_describe_asset(store, listing->names.items[at], &description, error)) {
            ff_json_raw(&json, NULL, (const char *)description.data);
            count++;
        } else {
            readable = error->code == FF_ERR_NOT_FOUND; // deleted since, or a stray file
        }
    }
    ff_buffer_free(&description);
    ff_json_end_array(&json);
    ff_json_string(&json, "next", at < listing->names.count || listing->partial ? last : NULL);
    ff_json_end_object(&json);
    return readable && (!buffer->failed || ff_fail_memory(error));
}

bool ff_store_list_assets(ff_store *store, ff_page page, ff_buffer *json, ff_error *error) {
    ff_listing listing = {0};
    bool listed = store->storage->list_assets(store, page, &listing, error) &&
                  write_page(store, &listing, page, json, error);
    ff_listing_free(&listing);
    return listed;
}

bool ff_store_delete_asset(ff_store *store, const char *id, ff_error *error) {
    if (!ff_asset_check(store, id, error) || !store->storage->delete_asset(store, id, error)) {
        return false;
    }
    ff_cache_remove_of(store, id);
    ff_facts_forget(&store->facts, id);
    return true;
}
