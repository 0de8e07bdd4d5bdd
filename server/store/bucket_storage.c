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

// After a conflict, which may have been with an earlier try of the same write, even a proxy's.
static bool read_back(ff_store *store, const char *key, const char *own_note, ff_object *object,
                      bool *overtaken, ff_error *error) {
    const bool in_doubt = object->in_doubt;
    if (!ff_bucket_send(store->bucket, &(ff_bucket_call){"HEAD", key}, object, error)) {
        return ff_fail(error, error->code, FF_UNKNOWN_WRITE "%s", error->detail);
    }
    if (note_has(object->note, own_note)) {
        if (strncmp(object->note, own_note, FF_TOKEN_LENGTH) != 0) {
            *object = (ff_object){FF_OBJECT_CONFLICT}; // others have followed
        }
        return true;
    }
    *overtaken = !in_doubt || strlen(object->note) < FF_OBJECT_NOTE_SIZE - 1 ||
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

typedef struct {
    bool (*is_name)(const char *text);
    const char *after;
    ff_listing *listing;
} name_filter;

static bool add_if_live(void *context, const char *name, uint64_t size) {
    const name_filter *filter = context;
    return size <= FF_MOST_DELETED_BYTES || !filter->is_name(name) ||
           strcmp(name, filter->after) <= 0 || ff_listing_add(filter->listing, name);
}

static bool is_scene_name(const char *text) {
    return ff_scene_name_check(text, &(ff_error){0});
}

// `page.after` is any text, and a server may refuse it or echo it as broken XML. So the server gets
// only as much of it as could name a scene, as each asset's id could.
static bool list(ff_store *store, const char *folder, bool (*is_name)(const char *), ff_page page,
                 ff_listing *listing, ff_error *error) {
    name_filter filter = {is_name, page.after ? page.after : "", listing};
    char start[FF_SCENE_NAME_LENGTH + 1];
    snprintf(start, sizeof start, "%s", filter.after);
    while (*start && !is_scene_name(start)) {
        start[strlen(start) - 1] = '\0';
    }
    ff_buffer cursor = {0};
    bool listed;
    do {
        listed = ff_bucket_list(store->bucket, folder, start, &cursor, add_if_live, &filter, error);
        listing->partial = cursor.size > 0;
    } while (listed && listing->partial && listing->names.count <= page.limit);
    ff_buffer_free(&cursor);
    return listed;
}

static bool list_assets(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    return list(store, FF_ASSETS_FOLDER, ff_is_asset_id, page, listing, error);
}

static bool list_scenes(ff_store *store, ff_page page, ff_listing *listing, ff_error *error) {
    return list(store, FF_SCENES_FOLDER, is_scene_name, page, listing, error);
}

const ff_storage ff_bucket_storage = {ff_bucket_read_asset,
                                      ff_bucket_open_upload,
                                      ff_bucket_add_asset,
                                      ff_bucket_describe_asset,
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

// Keys that may only read can do no harm, and a full store must still be read.
static bool check_conditions(ff_bucket *bucket, ff_bytes format, ff_error *error) {
    const ff_object wrong[] = {{FF_OBJECT_ABSENT},
                               {FF_OBJECT_DONE, .etag = "\"00000000000000000000000000000000\""}};
    for (size_t at = 0; at < FF_COUNT(wrong); at++) {
        ff_object after = {0};
        if (!ff_bucket_swap(bucket, FF_FORMAT_FILE, &wrong[at], format, NULL, &after, error)) {
            return after.denied || error->code == FF_ERR_DISK_FULL ||
                   ff_fail(error, error->code, "cannot try a conditional PUT: %s", error->detail);
        }
        if (after.outcome != FF_OBJECT_CONFLICT) {
            return ff_fail(
                error, FF_ERR_UNSUPPORTED,
                "the store %s ignores %s on a PUT, so daemons would lose each other's writes",
                ff_bucket_url(bucket), at ? "If-Match" : "If-None-Match");
        }
    }
    return true;
}

// To keys that may not list the bucket, S3 answers 403 for what is absent.
static bool look_up(ff_bucket *bucket, const char *key, ff_buffer *content, ff_object *object,
                    ff_error *error) {
    if (ff_bucket_send(bucket, &(ff_bucket_call){"GET", key, .content = content}, object, error)) {
        return true;
    }
    return object->denied && strstr(error->detail, "AccessDenied") &&
           ff_fail(error, error->code, "%s; the keys need s3:GetObject and s3:ListBucket",
                   error->detail);
}

bool ff_bucket_set_up(ff_bucket *bucket, bool must_exist, ff_error *error) {
    ff_buffer format = {0};
    ff_object object;
    bool ready = look_up(bucket, FF_SCENES_FOLDER "/.absent", NULL, &object, error) &&
                 look_up(bucket, FF_FORMAT_FILE, &format, &object, error);
    if (ready && object.outcome == FF_OBJECT_ABSENT) {
        const ff_store_path line = ff_format_line();
        ready = (!must_exist || ff_fail_no_store(ff_bucket_url(bucket), error)) &&
                ff_bucket_swap(bucket, FF_FORMAT_FILE, &object,
                               (ff_bytes){(const uint8_t *)line.text, strlen(line.text)}, NULL,
                               &(ff_object){0}, error) &&
                look_up(bucket, FF_FORMAT_FILE, &format, &object, error);
    }
    ready = ready && ff_format_check(&format, ff_bucket_url(bucket), error) &&
            (must_exist || check_conditions(bucket, ff_buffer_bytes(&format), error));
    ff_buffer_free(&format);
    return ready;
}
