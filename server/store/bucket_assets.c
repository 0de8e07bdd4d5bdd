// An asset in a bucket is a record, which says whether it exists, and an upload that never changes.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/bucket_parts.h"
#include "server/system/hex.h"
#include "server/system/io.h"

#define UPLOADS_FOLDER "uploads"
#define DELETING "deleting"

enum { MOST_ROUNDS = 16 };

// Three lines: the upload's token, the origin and the description. A fourth says that a deletion
// has begun, or has been called off.
typedef struct {
    ff_store_path key, upload_key;
    ff_object object;
    ff_buffer content;
    size_t ends[3]; // of the lines, after their breaks
} record;

static ff_store_path upload_key(const char *id, const char *token) {
    return ff_path_format(UPLOADS_FOLDER "/%s-%.*s", id, FF_TOKEN_LENGTH, token);
}

static bool read_record(ff_store *store, const char *id, record *out, ff_error *error) {
    out->key = ff_path_format(FF_ASSETS_FOLDER "/%s", id);
    if (!ff_object_get(store, out->key.text, &out->object, &out->content, error)) {
        return false;
    }
    if (!ff_object_is_live(&out->object)) {
        return ff_fail_unknown_asset(id, error);
    }
    const char *text = (const char *)out->content.data;
    size_t end = 0;
    for (size_t line = 0; line < FF_COUNT(out->ends); line++) {
        end += strcspn(text + end, "\n");
        if (!text[end] || !ff_hex_begins(text, FF_TOKEN_LENGTH)) {
            return ff_fail(error, FF_ERR_INTERNAL, "%s in the bucket is damaged", out->key.text);
        }
        out->ends[line] = ++end;
    }
    out->upload_key = upload_key(id, text);
    return true;
}

static void copy_line(const record *from, size_t line, ff_buffer *to) {
    ff_buffer_append(to, from->content.data + from->ends[line - 1],
                     from->ends[line] - from->ends[line - 1] - 1);
}

bool ff_bucket_read_asset(ff_store *store, const char *id, ff_asset_texts *texts, ff_error *error) {
    record own = {ff_path_format(FF_ASSETS_FOLDER "/%s", id)};
    if (!texts) {
        return ff_bucket_send(store->bucket, &(ff_bucket_call){"HEAD", own.key.text}, &own.object,
                              error) &&
               (ff_object_is_live(&own.object) || ff_fail_unknown_asset(id, error));
    }
    bool found = read_record(store, id, &own, error);
    if (found) {
        copy_line(&own, 1, &texts->origin);
        copy_line(&own, 2, &texts->description);
    }
    ff_buffer_free(&own.content);
    return found &&
           ((!texts->origin.failed && !texts->description.failed) || ff_fail_memory(error));
}

bool ff_bucket_open_upload(ff_store *store, const char *id, int *file, ff_error *error) {
    record own = {0};
    const ff_store_path copy = ff_temporary_path(&store->directory);
    int written = -1;
    bool opened = read_record(store, id, &own, error) &&
                  ff_file_create(&store->directory, copy.text, &written, error) &&
                  ff_bucket_send(store->bucket,
                                 &(ff_bucket_call){"GET", own.upload_key.text, .file = &written},
                                 &own.object, error) &&
                  (own.object.outcome == FF_OBJECT_DONE || ff_fail_unknown_asset(id, error)) &&
                  ff_file_open(&store->directory, copy.text, file, error);
    ff_close(&written);
    ff_path_remove(&store->directory, copy.text);
    ff_buffer_free(&own.content);
    return opened;
}

static bool put_upload(ff_store *store, const char *folder, const char *key, ff_error *error) {
    int file;
    if (!ff_file_open(&store->directory, ff_path_format("%s/" FF_UPLOAD_FILE, folder).text, &file,
                      error)) {
        return false;
    }
    off_t size = lseek(file, 0, SEEK_END);
    void *mapped =
        size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    ff_close(&file);
    if (mapped == MAP_FAILED) {
        return ff_fail_errno(error, "cannot read the upload");
    }
    bool sent =
        ff_bucket_send(store->bucket, &(ff_bucket_call){"PUT", key, .body = {mapped, (size_t)size}},
                       &(ff_object){0}, error);
    munmap(mapped, (size_t)size);
    return sent;
}

static bool add_line(ff_store *store, const char *folder, const char *file, ff_buffer *content,
                     ff_error *error) {
    size_t start = content->size;
    if (!ff_file_read(&store->directory, ff_path_format("%s/%s", folder, file).text, content,
                      error)) {
        return false;
    }
    for (size_t at = start; at < content->size; at++) {
        content->data[at] = content->data[at] == '\n' ? ' ' : content->data[at];
    }
    ff_buffer_append_text(content, "\n");
    return true;
}

// Each upload has a key of its own, so that the end of a deletion cannot take a later upload away.
static bool try_to_add(ff_store *store, const char *id, const char *folder, record *own,
                       bool *overtaken, ff_error *error) {
    ff_token token;
    if (!ff_hex_random(token.text, FF_TOKEN_LENGTH, error)) {
        return false;
    }
    own->upload_key = upload_key(id, token.text);
    ff_buffer_truncate(&own->content, 0);
    ff_buffer_printf(&own->content, "%s\n", token.text);
    bool added =
        add_line(store, folder, FF_ORIGIN_FILE, &own->content, error) &&
        add_line(store, folder, FF_DESCRIPTION_FILE, &own->content, error) &&
        put_upload(store, folder, own->upload_key.text, error) &&
        ff_object_replace(store, own->key.text, &own->object, &own->content, overtaken, error);
    if (*overtaken) {
        ff_object_discard(store, own->upload_key.text);
    }
    return added;
}

bool ff_bucket_add_asset(ff_store *store, const char *id, const char *folder, bool *created,
                         ff_error *error) {
    record own = {0};
    bool there = false;
    bool overtaken = true;
    for (int round = 0; overtaken && round < MOST_ROUNDS; round++) {
        overtaken = false;
        there = read_record(store, id, &own, error);
        *created = !there && error->code == FF_ERR_NOT_FOUND &&
                   try_to_add(store, id, folder, &own, &overtaken, error);
    }
    ff_buffer_free(&own.content);
    return there || *created;
}

// The record's last line, with any mark, stays as it is.
bool ff_bucket_describe_asset(ff_store *store, const char *id, ff_bytes description,
                              ff_error *error) {
    record own = {0};
    ff_buffer renewed = {0};
    bool described = false;
    bool overtaken = true;
    for (int round = 0; overtaken && round < MOST_ROUNDS; round++) {
        overtaken = false;
        if (read_record(store, id, &own, error)) {
            ff_buffer_truncate(&renewed, 0);
            ff_buffer_append(&renewed, own.content.data, own.ends[1]);
            ff_buffer_append(&renewed, description.data, description.size);
            ff_buffer_printf(&renewed, "\n%s", (const char *)own.content.data + own.ends[2]);
            described =
                ff_object_replace(store, own.key.text, &own.object, &renewed, &overtaken, error);
        }
    }
    ff_buffer_free(&renewed);
    ff_buffer_free(&own.content);
    return described;
}

// An ETag is a digest of the content. Without a new token, an earlier one would come back, and with
// it the condition of a write that is still under way.
static bool set_mark(ff_store *store, record *own, bool marked, bool *overtaken, ff_error *error) {
    const char *last_line = (const char *)own->content.data + own->ends[2];
    if ((strncmp(last_line, DELETING, strlen(DELETING)) == 0) == marked) {
        return true;
    }
    ff_token token;
    if (!ff_hex_random(token.text, FF_TOKEN_LENGTH, error)) {
        return false;
    }
    ff_buffer_truncate(&own->content, own->ends[2]);
    ff_buffer_printf(&own->content, "%s %s", marked ? DELETING : "kept", token.text);
    return ff_object_replace(store, own->key.text, &own->object, &own->content, overtaken, error);
}

bool ff_bucket_keep_asset(ff_store *store, const char *id, ff_error *error) {
    record own = {0};
    bool kept = false;
    bool overtaken = true;
    for (int round = 0; overtaken && round < MOST_ROUNDS; round++) {
        overtaken = false;
        kept =
            read_record(store, id, &own, error) && set_mark(store, &own, false, &overtaken, error);
    }
    ff_buffer_free(&own.content);
    return kept;
}

// A scene's writer claims and then looks at the record; this marks the record and then looks at the
// claims. So one of the two sees the other. A mark that is left behind does no harm, and one
// that is there already serves this deletion too.
bool ff_bucket_delete_asset(ff_store *store, const char *id, ff_error *error) {
    record own = {0};
    bool deleted = false;
    bool overtaken = true;
    for (int round = 0; overtaken && round < MOST_ROUNDS; round++) {
        overtaken = false;
        if (round > 0) {
            ff_back_off(round);
        }
        deleted =
            read_record(store, id, &own, error) && set_mark(store, &own, true, &overtaken, error) &&
            ff_bucket_settle_claims(store, error) && ff_scenes_check_unused(store, id, error) &&
            ff_object_replace(store, own.key.text, &own.object, NULL, &overtaken, error);
    }
    if (deleted) {
        ff_object_discard(store, own.upload_key.text);
    }
    ff_buffer_free(&own.content);
    return deleted;
}
