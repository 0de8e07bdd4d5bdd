// Assets and scenes in a bucket: its set-up, its listings, and writes whose outcome is known.
#include <stdio.h>

#include "server/store/bucket_parts.h"
#include "server/system/hex.h"

// An object's note lists the tokens of its latest writes, the newest first.
static bool note_has(const char *note, const char *token) {
    for (; strnlen(note, FF_TOKEN_LENGTH) == FF_TOKEN_LENGTH; note += FF_TOKEN_LENGTH) {
        if (strncmp(note, token, FF_TOKEN_LENGTH) == 0) {
            return true;
        }
    }
    return false;
}

// After a conflict, which may have been with an earlier try of the same write.
static bool read_back(ff_store *store, const char *key, const char *own_note, ff_object *object,
                      bool *overtaken, ff_error *error) {
    if (!ff_bucket_send(store->bucket, &(ff_bucket_call){"HEAD", key}, object, error)) {
        return ff_fail(error, error->code, FF_UNKNOWN_WRITE "%s", error->detail);
    }
    if (note_has(object->note, own_note)) {
        if (strncmp(object->note, own_note, FF_TOKEN_LENGTH) != 0) {
            *object = (ff_object){FF_OBJECT_CONFLICT}; // others have followed
        }
        return true;
    }
    *overtaken = strlen(object->note) < FF_OBJECT_NOTE_SIZE - 1 ||
                 note_has(object->note, own_note + FF_TOKEN_LENGTH);
    return ff_fail(error, FF_ERR_BUSY, "%sother daemons keep writing %s",
                   *overtaken ? "" : FF_UNKNOWN_WRITE, key);
}

bool ff_object_replace(ff_store *store, const char *key, ff_object *object,
                       const ff_buffer *content, bool *overtaken, ff_error *error) {
    ff_token token;
    *overtaken = object->outcome == FF_OBJECT_CONFLICT;
    if (*overtaken) {
        return ff_fail(error, FF_ERR_BUSY, "another daemon has written %s", key);
    }
    if ((content && content->failed && !ff_fail_memory(error)) ||
        !ff_hex_random(token.text, FF_TOKEN_LENGTH, error)) {
        return false;
    }
    char note[FF_OBJECT_NOTE_SIZE];
    char deleted[FF_MOST_DELETED_BYTES];
    snprintf(note, sizeof note, "%s%s", token.text, object->note);
    snprintf(deleted, sizeof deleted, "deleted %s\n", token.text);
    const ff_bytes body =
        content ? ff_buffer_bytes(content) : (ff_bytes){(const uint8_t *)deleted, strlen(deleted)};
    ff_object after;
    if (!ff_bucket_swap(store->bucket, key, object, body, note, &after, error)) {
        return false;
    }
    memcpy(after.note, note, sizeof note);
    after.size = body.size;
    if (after.outcome == FF_OBJECT_CONFLICT &&
        !read_back(store, key, note, &after, overtaken, error)) {
        return false;
    }
    *object = after;
    return true;
}

void ff_object_discard(ff_store *store, const char *key) {
    ff_bucket_send(store->bucket, &(ff_bucket_call){"DELETE", key}, &(ff_object){0},
                   &(ff_error){0});
}

static bool add_if_asset(void *listing, const char *name, uint64_t size) {
    return size <= FF_MOST_DELETED_BYTES || !ff_is_asset_id(name) || ff_listing_add(listing, name);
}

static bool add_if_scene(void *listing, const char *name, uint64_t size) {
    return size <= FF_MOST_DELETED_BYTES || !ff_scene_name_check(name, &(ff_error){0}) ||
           ff_listing_add(listing, name);
}

static bool list(ff_store *store, const char *folder, ff_key_visitor *add, ff_page page,
                 ff_listing *listing, ff_error *error) {
    ff_buffer after = {0};
    ff_buffer_printf(&after, "%.*s", FF_PATH_SIZE, page.after ? page.after : "");
    bool listed;
    do {
        listed = ff_bucket_list(store->bucket, folder, &after, add, listing, error);
        listing->partial = after.size > 0;
    } while (listed && listing->partial && listing->names.count <= page.limit);
    ff_buffer_free(&after);
    return listed;
}

static bool list_assets(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    return list(store, FF_ASSETS_FOLDER, add_if_asset, page, listing, error);
}

static bool list_scenes(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    return list(store, FF_SCENES_FOLDER, add_if_scene, page, listing, error);
}

const ff_storage ff_bucket_storage = {ff_bucket_read_asset,
                                      ff_bucket_open_upload,
                                      ff_bucket_add_asset,
                                      ff_bucket_delete_asset,
                                      list_assets,
                                      list_scenes,
                                      ff_bucket_scene_is_current,
                                      ff_bucket_read_scene,
                                      ff_bucket_catch_up,
                                      ff_bucket_begin_write,
                                      ff_bucket_claim_asset,
                                      ff_bucket_replace_scene,
                                      ff_bucket_append,
                                      ff_bucket_remove_scene,
                                      ff_bucket_let_go};

// Keys that may only read are refused here, and can do no harm.
static bool check_conditions(ff_bucket *bucket, ff_bytes format, ff_error *error) {
    const ff_object wrong[] = {{FF_OBJECT_ABSENT},
                               {FF_OBJECT_DONE, .etag = "\"00000000000000000000000000000000\""}};
    for (size_t at = 0; at < FF_COUNT(wrong); at++) {
        ff_object after;
        if (ff_bucket_swap(bucket, FF_FORMAT_FILE, &wrong[at], format, NULL, &after, error) &&
            after.outcome != FF_OBJECT_CONFLICT) {
            return ff_fail(
                error, FF_ERR_UNSUPPORTED,
                "the store %s ignores %s on a PUT, so daemons would lose each other's writes",
                ff_bucket_url(bucket), at ? "If-Match" : "If-None-Match");
        }
    }
    return true;
}

bool ff_bucket_set_up(ff_bucket *bucket, bool must_exist, ff_error *error) {
    ff_buffer format = {0};
    ff_object object;
    const ff_bucket_call get = {"GET", FF_FORMAT_FILE, .content = &format};
    bool ready = ff_bucket_send(bucket, &get, &object, error);
    if (ready && object.outcome == FF_OBJECT_ABSENT) {
        const ff_store_path line = ff_format_line();
        ready = (!must_exist || ff_fail_no_store(ff_bucket_url(bucket), error)) &&
                ff_bucket_swap(bucket, FF_FORMAT_FILE, &object,
                               (ff_bytes){(const uint8_t *)line.text, strlen(line.text)}, NULL,
                               &(ff_object){0}, error) &&
                ff_bucket_send(bucket, &get, &object, error);
    }
    ready = ready && ff_format_check(&format, ff_bucket_url(bucket), error) &&
            (must_exist || check_conditions(bucket, ff_buffer_bytes(&format), error));
    ff_buffer_free(&format);
    return ready;
}
