// Stored scenes. Thread-safe, and blocking unless it says otherwise. A `name` may be any text from
// a client. A write is durable when it returns true, and has changed nothing when it returns false,
// unless its error begins with FF_UNKNOWN_WRITE.
#pragma once

#include "protocol/document/scene.h"
#include "server/store/store.h"

enum { FF_REVISION_LENGTH = 32, FF_SCENE_NAME_LENGTH = 128 };

// Random hex digits, drawn for each write.
typedef struct {
    char text[FF_REVISION_LENGTH + 1];
} ff_revision;

// FF_ERR_INVALID_VALUE unless the name matches [A-Za-z0-9][A-Za-z0-9._-]{0,127}.
bool ff_scene_name_check(const char *name, ff_error *error);

// A new reference to the latest scene that any daemon has acknowledged; else NULL, with
// FF_ERR_NOT_FOUND if there is none.
ff_scene *ff_store_get_scene(ff_store *store, const char *name, ff_revision *revision,
                             ff_error *error);
// The same if it is in memory and up to date, else NULL: then call ff_store_get_scene. It takes
// four system calls and waits for no writer, so the loop's thread may call it.
ff_scene *ff_store_peek_scene(ff_store *store, const char *name, ff_revision *revision);
// What is in memory, for drawing while a bucket is away; else NULL.
ff_scene *ff_store_recall_scene(ff_store *store, const char *name, ff_revision *revision);
// As cheap as a peek, for polling. False means that the scene may have changed: get it and compare.
bool ff_store_scene_is_at(ff_store *store, const char *name, const ff_revision *revision);

typedef struct {
    const char *name;
    const cJSON *json; // the scene or the patch; errors point into it
    // NULL, or the values of the headers of these names; the quotes are optional.
    const char *if_match, *if_none_match;
} ff_scene_change;

typedef struct {
    ff_revision revision;
    bool created;
    ff_patch_warnings warnings;
} ff_scene_receipt;

bool ff_store_put_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                        ff_error *error);
bool ff_store_patch_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                          ff_error *error);
// Ignores `json`.
bool ff_store_delete_scene(ff_store *store, const ff_scene_change *change, ff_error *error);

// Appends {"scenes":[{"name":name}...],"next":name or null}.
bool ff_store_list_scenes(ff_store *store, ff_page page, ff_buffer *json, ff_error *error);
