// A store in a temporary folder, which is the working directory, with a script for an importer.
#pragma once

#include "server/store/assets.h"
#include "server/store/scenes.h"
#include "tests/unit/json_text.h"

#define DATA "data"

// The importer runs the upload as a shell script, so each upload says what becomes of it.
#define MODEL "printf pack >&4; echo '{\"kind\":\"model\",\"parts\":[\"arm\"],\"joints\":[]}'"

extern ff_store *store;

void set_up(void);
void tear_down(void);

// Another opening of the same directory, as another daemon would make.
ff_store *open_store(ff_store_desc desc);
void reopen(ff_store_desc desc);

// Each returns its error's code, or FF_OK.
ff_code try_upload(ff_upload_desc desc, const char *content, ff_upload_result *result,
                   ff_error *error);
ff_code try_put(ff_store *opened, const char *name, const char *text, const char *if_match);
ff_code try_patch(ff_store *opened, const char *name, const char *text, const char *if_match);
ff_code try_delete(const char *name, const char *if_match);
ff_asset_id upload(const char *content);

// The scene's JSON with ' for ", or its error's code. Lasts until the test ends.
const char *stored_text(ff_store *opened, const char *name);
ff_revision revision_of(const char *name);

// These take paths below the data directory.
size_t count_files(const char *folder);
ff_buffer read_file(const char *path);
void write_file(const char *path, ff_bytes content);
void remove_tree(const char *path);

// A text that lasts until the test ends.
extern ff_arena scratch;
#define text_of(...) ff_arena_printf(&scratch, __VA_ARGS__)
