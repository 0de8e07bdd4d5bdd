// A scene in a bucket is one object with the records of its file, which each write replaces.
#include "server/store/bucket_parts.h"
#include "server/system/hex.h"
#include "server/system/io.h"

#define CLAIMS_FOLDER "claims" // of empty objects named TOKEN-SCENE

static ff_store_path key_of(const char *name) {
    return ff_path_format(FF_SCENES_FOLDER "/%s", name);
}

static bool check_live(const ff_object *object, const char *name, ff_error *error) {
    return ff_object_is_live(object) ||
           ff_fail(error, FF_ERR_NOT_FOUND, "there is no scene \"%s\"", name);
}

bool ff_bucket_scene_is_current(ff_store *store, const char *name, const ff_scene_state *state,
                                double seconds) {
    (void)store;
    (void)name;
    return ff_monotonic_seconds() < state->checked_at + seconds;
}

bool ff_bucket_read_scene(ff_store *store, const char *name, ff_buffer *content, ff_error *error) {
    ff_object object;
    return ff_object_get(store, key_of(name).text, &object, content, error) &&
           check_live(&object, name, error);
}

static void note_version(ff_held_scene *held, double checked_at) {
    memcpy(held->state.etag, held->object.etag, sizeof held->state.etag);
    held->state.checked_at = checked_at;
}

bool ff_bucket_catch_up(ff_held_scene *held, ff_error *error) {
    ff_scene_state *state = &held->state;
    const double now = ff_monotonic_seconds();
    const ff_store_path key = key_of(held->name);
    const ff_bucket_call get = {"GET", key.text, .if_none_match = state->etag,
                                .content = &held->content};
    if (!held->fetched && !ff_bucket_send(held->store->bucket, &get, &held->object, error)) {
        return false;
    }
    if (held->object.outcome == FF_OBJECT_UNCHANGED) {
        state->checked_at = now;
        return true;
    }
    if (!check_live(&held->object, held->name, error)) {
        return false;
    }
    const ff_buffer *content = &held->content;
    if (content->size < FF_MAX(state->size, sizeof state->head) ||
        memcmp(content->data + state->head_at, state->head, sizeof state->head) != 0) {
        ff_scene_state_rewind(state);
    }
    if (!ff_scene_log_replay(
            state, (ff_bytes){content->data + state->size, content->size - state->size}, error)) {
        return ff_fail(error, error->code, "cannot read the scene \"%s\": %s", held->name,
                       error->detail);
    }
    note_version(held, now);
    return true;
}

bool ff_bucket_begin_write(ff_held_scene *held, ff_error *error) {
    held->fetched =
        ff_object_get(held->store, key_of(held->name).text, &held->object, &held->content, error);
    held->exists = held->fetched && ff_object_is_live(&held->object);
    return held->fetched;
}

// The write lands only on the scene that was read, so what that uses is safe without a claim.
bool ff_bucket_claim_asset(ff_held_scene *held, const char *id, ff_error *error) {
    if (held->state.scene && ff_scene_uses_asset(held->state.scene, id)) {
        return true;
    }
    if (!*held->claim.text) {
        ff_token token;
        if (!ff_hex_random(token.text, FF_TOKEN_LENGTH, error)) {
            return false;
        }
        const ff_store_path claim = ff_path_format(CLAIMS_FOLDER "/%s-%s", token.text, held->name);
        if (!ff_bucket_send(held->store->bucket, &(ff_bucket_call){"PUT", claim.text},
                            &(ff_object){0}, error)) {
            return false;
        }
        held->claim = claim;
    }
    return ff_bucket_keep_asset(held->store, id, error);
}

// After a failure whose outcome is unknown, the write may yet land, so its claim must stay.
static bool write_content(ff_held_scene *held, ff_error *error) {
    bool written = ff_object_replace(held->store, key_of(held->name).text, &held->object,
                                     &held->content, &held->overtaken, error);
    if (!written && !held->overtaken) {
        held->claim = (ff_store_path){0};
    }
    return written;
}

bool ff_bucket_replace_scene(ff_held_scene *held, const ff_revision *revision,
                             const ff_scene *scene, ff_error *error) {
    ff_buffer_truncate(&held->content, 0);
    ff_scene_log_snapshot(&held->content, revision, scene);
    if (!write_content(held, error)) {
        return false;
    }
    ff_scene_state_rewind(&held->state);
    ff_scene_state_advance(&held->state, ff_buffer_bytes(&held->content), ff_scene_retain(scene));
    note_version(held, 0);
    return true;
}

bool ff_bucket_append(ff_held_scene *held, ff_bytes record, const ff_scene *scene,
                      ff_error *error) {
    ff_buffer_truncate(&held->content, held->state.size);
    ff_buffer_append(&held->content, record.data, record.size);
    if (!write_content(held, error)) {
        return false;
    }
    ff_scene_state_advance(&held->state, record, ff_scene_retain(scene));
    note_version(held, 0);
    return true;
}

bool ff_bucket_remove_scene(ff_held_scene *held, ff_error *error) {
    return check_live(&held->object, held->name, error) &&
           ff_object_replace(held->store, key_of(held->name).text, &held->object, NULL,
                             &held->overtaken, error);
}

void ff_bucket_let_go(ff_held_scene *held) {
    if (*held->claim.text) {
        ff_object_discard(held->store, held->claim.text);
    }
    ff_buffer_free(&held->content);
}

// Changes the scene's object but not the scene, so that a write which read it earlier cannot land.
// Readers take the token at its end for an unfinished record. Any other write that comes first does
// as well as this one.
static bool outdate(ff_store *store, const char *name, ff_error *error) {
    ff_object object;
    ff_buffer content = {0};
    ff_token token;
    bool overtaken = false;
    bool done = ff_hex_random(token.text, FF_TOKEN_LENGTH, error) &&
                ff_object_get(store, key_of(name).text, &object, &content, error);
    if (done) {
        ff_buffer_append_text(&content, token.text);
        done = ff_object_replace(store, key_of(name).text, &object,
                                 ff_object_is_live(&object) ? &content : NULL, &overtaken, error);
    }
    ff_buffer_free(&content);
    return done || overtaken;
}

static bool add_if_claim(void *listing, const char *name, uint64_t size) {
    (void)size;
    return !ff_hex_begins(name, FF_TOKEN_LENGTH) || name[FF_TOKEN_LENGTH] != '-' ||
           !ff_scene_name_check(name + FF_TOKEN_LENGTH + 1, &(ff_error){0}) ||
           ff_listing_add(listing, name);
}

bool ff_bucket_settle_claims(ff_store *store, ff_error *error) {
    ff_listing claims = {0};
    ff_buffer cursor = {0};
    bool settled;
    do {
        settled =
            ff_bucket_list(store->bucket, CLAIMS_FOLDER, "", &cursor, add_if_claim, &claims, error);
    } while (settled && cursor.size > 0);
    for (size_t at = 0; settled && at < claims.names.count; at++) {
        settled = outdate(store, claims.names.items[at] + FF_TOKEN_LENGTH + 1, error);
        if (settled) {
            ff_object_discard(store,
                              ff_path_format(CLAIMS_FOLDER "/%s", claims.names.items[at]).text);
        }
    }
    ff_buffer_free(&cursor);
    ff_listing_free(&claims);
    return settled;
}
