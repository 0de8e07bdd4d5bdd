#include "server/store/scene_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "server/system/io.h"
#include "server/system/log.h"

// The hash keeps "Hall" and "hall" apart on a volume that ignores case.
ff_store_path ff_scene_file_path(const char *name) {
    return ff_path_format(FF_SCENES_FOLDER "/%s@%08x", name, XXH32(name, strlen(name), 0));
}

bool ff_scene_file_name(char *file_name) {
    ff_store_path path = ff_path_format(FF_SCENES_FOLDER "/%s", file_name);
    *strchrnul(file_name, '@') = '\0';
    ff_error ignored;
    return ff_scene_name_check(file_name, &ignored) &&
           strcmp(path.text, ff_scene_file_path(file_name).text) == 0;
}

static int open_file(const ff_directory *directory, const char *name, int access) {
    return openat(directory->root, ff_scene_file_path(name).text, access | O_CLOEXEC);
}

static bool fail_to(const char *verb, const char *name, ff_error *error) {
    return errno == ENOENT ? ff_fail(error, FF_ERR_NOT_FOUND, "there is no scene \"%s\"", name)
                           : ff_fail_errno(error, "cannot %s the scene \"%s\"", verb, name);
}

// How many bytes of the file the state has not read; negative if it is of another file.
static off_t unread_bytes(int file, const ff_scene_state *state) {
    char head[FF_RECORD_HEAD];
    struct stat status;
    bool same = state->size > 0 &&
                pread(file, head, sizeof head, (off_t)state->head_at) == sizeof head &&
                memcmp(head, state->head, sizeof head) == 0 && fstat(file, &status) == 0;
    return same ? status.st_size - (off_t)state->size : -1;
}

// Opening the file, unlike stat, makes an NFS client ask the server.
bool ff_scene_file_matches(const ff_directory *directory, const char *name,
                           const ff_scene_state *state) {
    int file = open_file(directory, name, O_RDONLY);
    bool matches = file >= 0 && unread_bytes(file, state) == 0;
    ff_close(&file);
    return matches;
}

static bool read_unread(const ff_directory *directory, const char *name, ff_scene_state *state,
                        ff_buffer *rest, ff_error *error) {
    int file = open_file(directory, name, O_RDONLY);
    if (file < 0) {
        return fail_to("read", name, error);
    }
    off_t unread = unread_bytes(file, state);
    if (unread < 0) {
        ff_scene_state_rewind(state);
    }
    bool whole =
        unread == 0 || (lseek(file, (off_t)state->size, SEEK_SET) >= 0 && ff_read_rest(file, rest));
    ff_close(&file);
    return whole || fail_to("read", name, error);
}

// If the cut fails, the tail is still ignored, and the next write tries again.
static void cut_tail(const ff_directory *directory, const char *name, size_t size) {
    int file = open_file(directory, name, O_WRONLY);
    if (file >= 0 && ftruncate(file, (off_t)size) == 0) {
        ff_log(FF_LOG_WARNING, "dropped an unfinished write", FF_LOG_TEXT("scene", name));
    }
    ff_close(&file);
}

bool ff_scene_file_catch_up(const ff_directory *directory, const char *name, ff_scene_state *state,
                            ff_error *error) {
    ff_buffer rest = {0};
    if (!read_unread(directory, name, state, &rest, error)) {
        ff_buffer_free(&rest);
        return false;
    }
    size_t file_size = state->size + rest.size;
    bool sound = ff_scene_log_replay(state, ff_buffer_bytes(&rest), error);
    ff_buffer_free(&rest);
    if (!sound) {
        return ff_fail(error, error->code, "cannot read the scene \"%s\": %s", name, error->detail);
    }
    if (state->size < file_size) {
        cut_tail(directory, name, state->size);
    }
    return true;
}

static bool install(ff_directory *directory, const char *name, ff_bytes content, ff_error *error) {
    ff_store_path draft = ff_temporary_path(directory);
    if (!ff_file_write(directory, draft.text, content, true, error)) {
        return false;
    }
    ff_store_path place = ff_scene_file_path(name);
    if (renameat(directory->root, draft.text, directory->root, place.text) != 0) {
        ff_error_set_errno(error, "cannot write the scene \"%s\"", name);
        ff_path_remove(directory, draft.text);
        return false;
    }
    return ff_folder_flush(directory, FF_SCENES_FOLDER, error);
}

bool ff_scene_file_replace(ff_directory *directory, const char *name, ff_scene_state *state,
                           const ff_revision *revision, const ff_scene *scene, ff_error *error) {
    ff_buffer record = {0};
    ff_scene_log_snapshot(&record, revision, scene);
    bool replaced = record.failed ? ff_fail_memory(error)
                                  : install(directory, name, ff_buffer_bytes(&record), error);
    if (replaced) {
        ff_scene_state_rewind(state);
        ff_scene_state_advance(state, ff_buffer_bytes(&record), ff_scene_retain(scene));
        state->name_is_durable = true;
    }
    ff_buffer_free(&record);
    return replaced;
}

bool ff_scene_file_append(const ff_directory *directory, const char *name, ff_scene_state *state,
                          ff_bytes record, const ff_scene *scene, ff_error *error) {
    // The daemon that made the file may have died between its rename and its flush.
    if (!state->name_is_durable && !ff_folder_flush(directory, FF_SCENES_FOLDER, error)) {
        return false;
    }
    state->name_is_durable = true;
    int file = open_file(directory, name, O_WRONLY);
    if (file < 0) {
        return fail_to("write", name, error);
    }
    off_t end = (off_t)state->size;
    // Any rest of a torn tail behind the record would read as damage.
    bool appended = (lseek(file, 0, SEEK_END) == end ||
                     (ftruncate(file, end) == 0 && lseek(file, end, SEEK_SET) == end)) &&
                            ff_write_all(file, record.data, record.size)
                        ? ff_file_flush(directory, file, error)
                        : fail_to("write", name, error);
    if (appended) {
        ff_scene_state_advance(state, record, ff_scene_retain(scene));
    } else if (ftruncate(file, end) != 0) {
        ff_log(FF_LOG_ERROR, "cannot take back a failed write", FF_LOG_TEXT("scene", name));
    }
    ff_close(&file);
    return appended;
}

bool ff_scene_file_remove(const ff_directory *directory, const char *name, ff_error *error) {
    return unlinkat(directory->root, ff_scene_file_path(name).text, 0) == 0
               ? ff_folder_flush(directory, FF_SCENES_FOLDER, error)
               : fail_to("delete", name, error);
}
