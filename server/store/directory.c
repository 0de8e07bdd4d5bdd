// The part of directory.h that sets the directory up and shares it between daemons.
#include "server/store/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "server/system/hex.h"
#include "server/system/io.h"

#define FORMAT_PREFIX "farframe store "
#define LOCK_FILE "lock"

// Which byte of the lock file stands for what. This is part of the format.
enum {
    BYTE_SET_UP,
    BYTE_GATE, // writers pass it to reach BYTE_WRITERS, so that closing it lets them run dry
    BYTE_WRITERS,
    BYTE_CACHE
};
static const off_t scene_bytes = 1LL << 60;
static const off_t session_bytes = 1LL << 61;
static const off_t pack_bytes = 1LL << 62;

static off_t byte_for(off_t region, const char *name, size_t length) {
    return region + (off_t)(XXH64(name, length, 0) >> 4);
}

static bool set_lock(int lock, short type, off_t first, off_t count) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = first, .l_len = count};
    return TEMP_FAILURE_RETRY(fcntl(lock, F_OFD_SETLKW, &range)) == 0;
}

static bool open_lock(const ff_directory *directory, int *lock) {
    *lock = openat(directory->root, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return *lock >= 0;
}

static bool fail_to_lock(int *lock, ff_error *error) {
    ff_close(lock);
    return ff_fail_errno(error, "cannot lock the data directory");
}

bool ff_lock_all_scenes(const ff_directory *directory, int *lock, ff_error *error) {
    return (open_lock(directory, lock) && set_lock(*lock, F_WRLCK, BYTE_GATE, 1) &&
            set_lock(*lock, F_WRLCK, BYTE_WRITERS, 1)) ||
           fail_to_lock(lock, error);
}

bool ff_lock_scene_to_write(const ff_directory *directory, const char *name, int *lock,
                            ff_error *error) {
    return (open_lock(directory, lock) && set_lock(*lock, F_RDLCK, BYTE_GATE, 2) &&
            set_lock(*lock, F_UNLCK, BYTE_GATE, 1) &&
            set_lock(*lock, F_WRLCK, byte_for(scene_bytes, name, strlen(name)), 1)) ||
           fail_to_lock(lock, error);
}

bool ff_lock_scene_to_read(const ff_directory *directory, const char *name, int *lock,
                           ff_error *error) {
    return (open_lock(directory, lock) &&
            set_lock(*lock, F_WRLCK, byte_for(scene_bytes, name, strlen(name)), 1)) ||
           fail_to_lock(lock, error);
}

bool ff_lock_cache(const ff_directory *directory, int *lock, ff_error *error) {
    return (open_lock(directory, lock) && set_lock(*lock, F_WRLCK, BYTE_CACHE, 1)) ||
           fail_to_lock(lock, error);
}

bool ff_pack_pin(const ff_directory *directory, const char *name, int *pins, ff_error *error) {
    return ((*pins >= 0 || open_lock(directory, pins)) &&
            set_lock(*pins, F_RDLCK, byte_for(pack_bytes, name, strlen(name)), 1)) ||
           fail_to_lock(pins, error);
}

static bool is_locked(const ff_directory *directory, off_t byte) {
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(directory->session_lock, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

bool ff_pack_is_pinned(const ff_directory *directory, const char *name) {
    return is_locked(directory, byte_for(pack_bytes, name, strlen(name)));
}

bool ff_session_is_live(const ff_directory *directory, const char *name) {
    if (!ff_hex_begins(name, FF_SESSION_LENGTH)) {
        return false;
    }
    if (memcmp(name, directory->session, FF_SESSION_LENGTH) == 0) {
        return true;
    }
    return is_locked(directory, byte_for(session_bytes, name, FF_SESSION_LENGTH));
}

void ff_directory_sweep(const ff_directory *directory) {
    ff_listing listing = {0};
    ff_error ignored;
    ff_folder_list(directory, FF_TEMPORARY_FOLDER, &listing, &ignored);
    for (size_t i = 0; i < listing.names.count; i++) {
        const char *name = listing.names.items[i];
        if (ff_hex_begins(name, FF_SESSION_LENGTH) && !ff_session_is_live(directory, name)) {
            ff_path_remove(directory, ff_path_format(FF_TEMPORARY_FOLDER "/%s", name).text);
        }
    }
    ff_listing_free(&listing);
}

// A failure shows when the folder is opened.
static void make_with_parents(const char *path) {
    char partial[PATH_MAX];
    snprintf(partial, sizeof partial, "%s", path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        if (!slash[strspn(slash, "/")]) {
            break;
        }
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
}

static bool open_root(ff_directory *directory, const char *path, ff_error *error) {
    make_with_parents(path);
    char absolute[PATH_MAX];
    // Other local users would otherwise read what the token guards.
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || !realpath(path, absolute)) {
        return ff_fail_errno(error, "cannot make the data directory %s", path);
    }
    snprintf(directory->pack_folder, sizeof directory->pack_folder, "%s/" FF_PACKS_FOLDER,
             absolute);
    directory->root = open(absolute, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (directory->root >= 0 && open_lock(directory, &directory->session_lock)) ||
           ff_fail_errno(error, "cannot use the data directory %s", path);
}

ff_store_path ff_format_line(void) {
    return ff_path_format(FORMAT_PREFIX "%d\n", FF_STORE_FORMAT);
}

bool ff_format_check(const ff_buffer *content, const char *place, ff_error *error) {
    const char *text = content->size ? (const char *)content->data : "";
    bool ours = strncmp(text, FORMAT_PREFIX, strlen(FORMAT_PREFIX)) == 0;
    unsigned long format = ours ? strtoul(text + strlen(FORMAT_PREFIX), NULL, 10) : 0;
    if (format == 0) {
        return ff_fail(error, FF_ERR_UNSUPPORTED,
                       "%s is not a farframe store: its file \"" FF_FORMAT_FILE
                       "\" does not name a format",
                       place);
    }
    return format <= FF_STORE_FORMAT ||
           ff_fail(error, FF_ERR_UNSUPPORTED,
                   "the store %s has format %lu, and this farframe knows none above %d: use a "
                   "newer farframe or another store",
                   place, format, FF_STORE_FORMAT);
}

bool ff_fail_no_store(const char *place, ff_error *error) {
    return ff_fail(error, FF_ERR_NOT_FOUND, "there is no store at %s", place);
}

bool ff_directory_check_exists(const char *path, ff_error *error) {
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s/" FF_FORMAT_FILE, path);
    return access(file, F_OK) == 0 ||
           (errno == ENOENT ? ff_fail_no_store(path, error)
                            : ff_fail_errno(error, "cannot read %s", path));
}

static bool check_format(const ff_directory *directory, const char *path, ff_error *error) {
    ff_buffer content = {0};
    bool known = ff_file_read(directory, FF_FORMAT_FILE, &content, error) &&
                 ff_format_check(&content, path, error);
    ff_buffer_free(&content);
    return known;
}

static bool write_format(ff_directory *directory, ff_error *error) {
    const ff_store_path line = ff_format_line();
    ff_store_path draft = ff_temporary_path(directory);
    if (!ff_file_write(directory, draft.text,
                       (ff_bytes){(const uint8_t *)line.text, strlen(line.text)}, true, error)) {
        return false;
    }
    return renameat(directory->root, draft.text, directory->root, FF_FORMAT_FILE) == 0 ||
           ff_fail_errno(error, "cannot write to the data directory");
}

// Folders may be missing from a store too: backups leave out the empty ones and the cache.
static bool set_up(ff_directory *directory, const char *path, ff_error *error) {
    static const char *const folders[] = {FF_ASSETS_FOLDER, FF_PACKS_FOLDER, FF_SCENES_FOLDER,
                                          FF_TEMPORARY_FOLDER};
    bool is_new = !ff_file_exists(directory, FF_FORMAT_FILE);
    if (!is_new && !check_format(directory, path, error)) {
        return false;
    }
    bool changed = is_new;
    for (size_t i = 0; i < FF_COUNT(folders); i++) {
        if (mkdirat(directory->root, folders[i], 0777) == 0) {
            changed = true;
        } else if (errno != EEXIST) {
            return ff_fail_errno(error, "cannot make %s/%s", path, folders[i]);
        }
    }
    if (is_new) {
        ff_error ignored; // the parent need not be readable
        ff_folder_flush(directory, "..", &ignored);
    }
    return (!is_new || write_format(directory, error)) &&
           (!changed || ff_folder_flush(directory, ".", error));
}

bool ff_directory_open(ff_directory *directory, const char *path, bool durable, ff_error *error) {
    *directory = (ff_directory){.root = -1, .session_lock = -1, .durable = durable};
    if (!ff_hex_random(directory->session, FF_SESSION_LENGTH, error) ||
        !open_root(directory, path, error)) {
        return false;
    }
    off_t session = byte_for(session_bytes, directory->session, FF_SESSION_LENGTH);
    if (!set_lock(directory->session_lock, F_WRLCK, session, 1) ||
        !set_lock(directory->session_lock, F_WRLCK, BYTE_SET_UP, 1)) {
        return ff_fail_errno(error, "cannot lock the data directory %s", path);
    }
    bool ready = set_up(directory, path, error);
    set_lock(directory->session_lock, F_UNLCK, BYTE_SET_UP, 1);
    return ready;
}

void ff_directory_close(ff_directory *directory) {
    ff_close(&directory->session_lock);
    ff_close(&directory->root);
}
