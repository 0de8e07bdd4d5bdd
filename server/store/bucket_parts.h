// What the files of ff_bucket_storage share. docs/store.md gives the layout and why it is safe.
#pragma once

#include "server/store/internal.h"

// A key is never deleted once its conditions matter, since not every server can make a deletion
// conditional. It gets a short line that was never written before.
enum { FF_TOKEN_LENGTH = 16, FF_MOST_DELETED_BYTES = 32 };

typedef struct {
    char text[FF_TOKEN_LENGTH + 1];
} ff_token;

static inline bool ff_object_is_live(const ff_object *object) {
    return object->outcome == FF_OBJECT_DONE && object->size > FF_MOST_DELETED_BYTES;
}

static inline bool ff_object_get(ff_store *store, const char *key, ff_object *object,
                                 ff_buffer *content, ff_error *error) {
    return ff_bucket_send(store->bucket, &(ff_bucket_call){"GET", key, .content = content}, object,
                          error);
}

// Replaces an object that is still as `*object` found it, and updates that. `content` NULL deletes
// it. If another write came first, it fails as `overtaken`, with nothing changed.
bool ff_object_replace(ff_store *store, const char *key, ff_object *object,
                       const ff_buffer *content, bool *overtaken, ff_error *error);
// For an object that nothing needs any more. A failure leaves it.
void ff_object_discard(ff_store *store, const char *key);

// In bucket_assets.c.
bool ff_bucket_read_asset(ff_store *store, const char *id, ff_asset_texts *texts, ff_error *error);
bool ff_bucket_open_upload(ff_store *store, const char *id, int *file, ff_error *error);
bool ff_bucket_add_asset(ff_store *store, const char *id, const char *folder, bool *created,
                         ff_error *error);
bool ff_bucket_describe_asset(ff_store *store, const char *id, ff_bytes description,
                              ff_error *error);
bool ff_bucket_delete_asset(ff_store *store, const char *id, ff_error *error);
// Calls off any deletion of the asset that has begun.
bool ff_bucket_keep_asset(ff_store *store, const char *id, ff_error *error);

// In bucket_scenes.c.
bool ff_bucket_scene_is_current(ff_store *store, const char *name, const ff_scene_state *state,
                                double seconds);
bool ff_bucket_read_scene(ff_store *store, const char *name, ff_buffer *content, ff_error *error);
bool ff_bucket_catch_up(ff_held_scene *held, ff_error *error);
bool ff_bucket_begin_write(ff_held_scene *held, ff_error *error);
bool ff_bucket_claim_asset(ff_held_scene *held, const char *id, ff_error *error);
bool ff_bucket_replace_scene(ff_held_scene *held, const ff_revision *revision,
                             const ff_scene *scene, ff_error *error);
bool ff_bucket_append(ff_held_scene *held, ff_bytes record, const ff_scene *scene, ff_error *error);
bool ff_bucket_remove_scene(ff_held_scene *held, ff_error *error);
void ff_bucket_let_go(ff_held_scene *held);
// Afterwards, each write that had claimed an asset has either landed or never will.
bool ff_bucket_settle_claims(ff_store *store, ff_error *error);
