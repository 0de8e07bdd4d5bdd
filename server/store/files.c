// The part of directory.h that reads, writes, lists and removes files.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/store/directory.h"
#include "server/system/io.h"

ff_store_path ff_path_format(const char *format, ...) {
    ff_store_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

ff_store_path ff_temporary_path(ff_directory *directory) {
    return ff_path_format(FF_TEMPORARY_FOLDER "/%s-%llu", directory->session,
                          atomic_fetch_add(&directory->names_taken, 1));
}

bool ff_file_create(const ff_directory *directory, const char *path, int *file, ff_error *error) {
    *file = openat(directory->root, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return *file >= 0 || ff_fail_errno(error, "cannot make a file in the data directory");
}

bool ff_file_flush(const ff_directory *directory, int file, ff_error *error) {
    return !directory->durable || fdatasync(file) == 0 ||
           ff_fail_errno(error, "cannot write to the data directory");
}

bool ff_file_write(const ff_directory *directory, const char *path, ff_bytes content, bool lasting,
                   ff_error *error) {
    int file;
    if (!ff_file_create(directory, path, &file, error)) {
        return false;
    }
    bool written = ff_write_all(file, content.data, content.size)
                       ? !lasting || ff_file_flush(directory, file, error)
                       : ff_fail_errno(error, "cannot write to the data directory");
    ff_close(&file);
    if (!written) {
        ff_path_remove(directory, path);
    }
    return written;
}

bool ff_file_open(const ff_directory *directory, const char *path, int *file, ff_error *error) {
    *file = openat(directory->root, path, O_RDONLY | O_CLOEXEC);
    if (*file < 0 && errno == ENOENT) {
        return ff_fail(error, FF_ERR_NOT_FOUND, "the data directory has no %s", path);
    }
    return *file >= 0 || ff_fail_errno(error, "cannot read %s in the data directory", path);
}

bool ff_file_read(const ff_directory *directory, const char *path, ff_buffer *content,
                  ff_error *error) {
    int file;
    bool whole = ff_file_open(directory, path, &file, error) &&
                 (ff_read_rest(file, content) ||
                  ff_fail_errno(error, "cannot read %s in the data directory", path));
    ff_close(&file);
    return whole;
}

bool ff_file_exists(const ff_directory *directory, const char *path) {
    return faccessat(directory->root, path, F_OK, 0) == 0;
}

bool ff_folder_flush(const ff_directory *directory, const char *path, ff_error *error) {
    if (!directory->durable) {
        return true;
    }
    int folder = openat(directory->root, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool flushed = folder >= 0 && fsync(folder) == 0;
    ff_close(&folder);
    return flushed || ff_fail_errno(error, "cannot write to the data directory");
}

void ff_path_remove(const ff_directory *directory, const char *path) {
    if (unlinkat(directory->root, path, 0) == 0 || errno == ENOENT) {
        return;
    }
    ff_listing listing = {0};
    ff_error ignored;
    ff_folder_list(directory, path, &listing, &ignored);
    for (size_t i = 0; i < listing.names.count; i++) {
        unlinkat(directory->root, ff_path_format("%s/%s", path, listing.names.items[i]).text, 0);
    }
    ff_listing_free(&listing);
    unlinkat(directory->root, path, AT_REMOVEDIR);
}

bool ff_listing_add(ff_listing *listing, const char *name) {
    char *copy = ff_arena_text(&listing->arena, name);
    char **slot = copy ? ff_array_push(&listing->names) : NULL;
    if (slot) {
        *slot = copy;
    }
    return slot != NULL;
}

static bool read_names(DIR *stream, ff_listing *listing) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            return errno == 0;
        }
        if (entry->d_name[0] != '.' && !ff_listing_add(listing, entry->d_name)) {
            errno = ENOMEM;
            return false;
        }
    }
}

bool ff_folder_list(const ff_directory *directory, const char *path, ff_listing *listing,
                    ff_error *error) {
    int folder = openat(directory->root, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = folder < 0 ? NULL : fdopendir(folder);
    bool listed = (stream && read_names(stream, listing)) ||
                  ff_fail_errno(error, "cannot list %s in the data directory", path);
    if (stream) {
        closedir(stream);
    } else {
        ff_close(&folder);
    }
    return listed;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

size_t ff_listing_seek(ff_listing *listing, const char *after) {
    if (listing->names.count > 1) {
        qsort(listing->names.items, listing->names.count, sizeof(char *), compare_names);
    }
    size_t first = 0;
    while (after && first < listing->names.count &&
           strcmp(listing->names.items[first], after) <= 0) {
        first++;
    }
    return first;
}

void ff_listing_free(ff_listing *listing) {
    free(listing->names.items);
    ff_arena_free(&listing->arena);
    *listing = (ff_listing){0};
}
