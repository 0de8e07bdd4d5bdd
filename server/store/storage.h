// Where assets and scenes last: the data directory itself, or a bucket. Thread-safe and blocking.
// Ids and names are well-formed, and what is absent is FF_ERR_NOT_FOUND.
#pragma once

#include "server/bucket/bucket.h"
#include "server/store/directory.h"
#include "server/store/scene_log.h"

// An asset grows as a temporary folder of these three files.
#define FF_UPLOAD_FILE "upload"
#define FF_ORIGIN_FILE "origin.json" // {"name","entry"}: what importing it again needs
#define FF_DESCRIPTION_FILE "description.json"

// Starts as {0}.
typedef struct {
    ff_buffer origin, description;
} ff_asset_texts;

static inline void ff_asset_texts_free(ff_asset_texts *texts) {
    ff_buffer_free(&texts->origin);
    ff_buffer_free(&texts->description);
}

// A scene whose lock in the data directory is held. In a bucket that orders only this daemon's
// writers: another's may come between, and the write then fails as `overtaken`.
typedef struct {
    ff_store *store;
    const char *name;
    int lock;
    bool exists; // known once a write has begun
    bool overtaken;
    ff_scene_state state;

    // Of a bucket.
    bool fetched;
    ff_object object;
    ff_buffer content;
    ff_store_path claim;
} ff_held_scene;

typedef struct {
    // `texts` may be NULL, to ask only whether it is there.
    bool (*read_asset)(ff_store *store, const char *id, ff_asset_texts *texts, ff_error *error);
    bool (*open_upload)(ff_store *store, const char *id, int *file, ff_error *error);
    // The folder's files have been flushed. It may be taken away.
    bool (*add_asset)(ff_store *store, const char *id, const char *folder, bool *created,
                      ff_error *error);
    // Replaces its description, which is one line.
    bool (*describe_asset)(ff_store *store, const char *id, ff_bytes description, ff_error *error);
    // Fails with FF_ERR_IN_USE while a scene uses it.
    bool (*delete_asset)(ff_store *store, const char *id, ff_error *error);
    // These two give at least the page's names, and may give earlier ones.
    bool (*list_assets)(ff_store *store, ff_page page, ff_listing *listing, ff_error *error);
    bool (*list_scenes)(ff_store *store, ff_page page, ff_listing *listing, ff_error *error);

    // Whether the state is known to be the latest, or to have been so within `seconds`. It does not
    // block for long.
    bool (*is_current)(ff_store *store, const char *name, const ff_scene_state *state,
                       double seconds);
    // The scene's records, with no lock.
    bool (*read_scene)(ff_store *store, const char *name, ff_buffer *content, ff_error *error);
    // Brings the state, which may be empty or old, up to date.
    bool (*catch_up)(ff_held_scene *held, ff_error *error);

    bool (*begin_write)(ff_held_scene *held, ff_error *error);
    // Keeps an asset from being deleted under the write.
    bool (*claim_asset)(ff_held_scene *held, const char *id, ff_error *error);
    // A write that fails leaves the state as it was.
    bool (*replace)(ff_held_scene *held, const ff_revision *revision, const ff_scene *scene,
                    ff_error *error);
    // Adds a patch, which gave `scene`, to a state that has caught up.
    bool (*append)(ff_held_scene *held, ff_bytes record, const ff_scene *scene, ff_error *error);
    bool (*remove)(ff_held_scene *held, ff_error *error);
    void (*let_go)(ff_held_scene *held); // may be NULL
} ff_storage;

extern const ff_storage ff_directory_storage, ff_bucket_storage;

// Makes an empty prefix a store, unless it `must_exist`. Refuses a newer format, and a server that
// ignores conditions.
bool ff_bucket_set_up(ff_bucket *bucket, bool must_exist, ff_error *error);
