// The store's files: their folders, the locks that daemons share, and how a file gets into place.
// Thread-safe. Paths are relative to the data directory.
#pragma once

#include <limits.h>
#include <stdatomic.h>

#include "protocol/base/arena.h"
#include "server/store/store.h"

#define FF_FORMAT_FILE "format"
#define FF_ASSETS_FOLDER "assets"
#define FF_PACKS_FOLDER "packs"
#define FF_SCENES_FOLDER "scenes"
#define FF_TEMPORARY_FOLDER "tmp"

enum { FF_STORE_FORMAT = 1, FF_SESSION_LENGTH = 16, FF_PATH_SIZE = 256 };

typedef struct {
    char text[FF_PATH_SIZE];
} ff_store_path;

ff_store_path ff_path_format(const char *format, ...) FF_PRINTF(1);

typedef struct {
    int root;
    char pack_folder[PATH_MAX + sizeof FF_PACKS_FOLDER];
    bool durable;
    // Random hex digits that begin the name of each temporary file of this opening of the store.
    char session[FF_SESSION_LENGTH + 1];
    int session_lock; // held while the session lives
    atomic_ullong names_taken;
} ff_directory;

// The content of the format's file, and the check of it. `place` names the store.
ff_store_path ff_format_line(void);
bool ff_format_check(const ff_buffer *content, const char *place, ff_error *error);
bool ff_fail_no_store(const char *place, ff_error *error);
bool ff_directory_check_exists(const char *path, ff_error *error);

// Close it even if this fails.
bool ff_directory_open(ff_directory *directory, const char *path, bool durable, ff_error *error);
void ff_directory_close(ff_directory *directory);

// Whether `name` begins with the session of an open store, in this process or another.
bool ff_session_is_live(const ff_directory *directory, const char *name);
// Removes the temporary files of sessions that have ended.
void ff_directory_sweep(const ff_directory *directory);

// Locks are ranges of one file. Each holder has its own descriptor of it, so they work between
// threads as they do between daemons, and closing the descriptor releases them.
// A scene's lock has one holder, whether it reads or writes.
// While all scenes are locked, none can be written, so none can begin to use an asset.
bool ff_lock_all_scenes(const ff_directory *directory, int *lock, ff_error *error);
bool ff_lock_scene_to_write(const ff_directory *directory, const char *name, int *lock,
                            ff_error *error);
bool ff_lock_scene_to_read(const ff_directory *directory, const char *name, int *lock,
                           ff_error *error);

bool ff_lock_cache(const ff_directory *directory, int *lock, ff_error *error);
// The cache keeps a pinned file, or one that gets its name, whatever its budget. `*pins` starts as
// -1, and holds any number of them.
bool ff_pack_pin(const ff_directory *directory, const char *name, int *pins, ff_error *error);
bool ff_pack_is_pinned(const ff_directory *directory, const char *name);

// A path in the temporary folder that nothing has had before.
ff_store_path ff_temporary_path(ff_directory *directory);
// Opens a new file to read and write.
bool ff_file_create(const ff_directory *directory, const char *path, int *file, ff_error *error);
// Makes a new file with this content and, if it is to last, flushes it to the disk.
bool ff_file_write(const ff_directory *directory, const char *path, ff_bytes content, bool lasting,
                   ff_error *error);
// Opens a file to read, or appends its content. One that is absent is FF_ERR_NOT_FOUND.
bool ff_file_open(const ff_directory *directory, const char *path, int *file, ff_error *error);
bool ff_file_read(const ff_directory *directory, const char *path, ff_buffer *content,
                  ff_error *error);
bool ff_file_exists(const ff_directory *directory, const char *path);
bool ff_file_flush(const ff_directory *directory, int file, ff_error *error);
// Makes the creation, renaming and removal of the folder's entries durable.
bool ff_folder_flush(const ff_directory *directory, const char *path, ff_error *error);
// Removes a file, or a folder of files, as far as it can.
void ff_path_remove(const ff_directory *directory, const char *path);

// The names in a folder, but for hidden ones. Starts as {0}; free it even if listing fails.
typedef struct {
    FF_ARRAY(char *) names;
    ff_arena arena;
    bool partial; // later names are left out
} ff_listing;

// False if there is no memory.
bool ff_listing_add(ff_listing *listing, const char *name);

bool ff_folder_list(const ff_directory *directory, const char *path, ff_listing *listing,
                    ff_error *error);
// Sorts the names and returns the index of the first one after `after`, which may be NULL.
size_t ff_listing_seek(ff_listing *listing, const char *after);
void ff_listing_free(ff_listing *listing);
