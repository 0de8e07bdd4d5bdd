#include "clients/cli/local/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/json/parse.h"

enum { READ_SIZE = 1 << 16, OPEN_FOLDERS = 16 };

bool ff_fail_file(ff_error *error, const char *action, const char *path) {
    bool is_input = strcmp(action, "read") == 0 || strcmp(action, "list") == 0;
    return ff_fail(error, is_input ? FF_ERR_NOT_FOUND : FF_ERR_INTERNAL, "cannot %s %s: %s", action,
                   path, strerror(errno));
}

bool ff_fail_about(ff_error *error, const char *subject) {
    if (error->pointer[0]) {
        return ff_fail(error, error->code, "%s: %s (at %s)", subject, error->detail,
                       error->pointer);
    }
    return ff_fail(error, error->code, "%s: %s", subject, error->detail);
}

bool ff_read_to_end(int descriptor, ff_buffer *out) {
    ssize_t count;
    do {
        size_t size = out->size;
        void *room = ff_buffer_extend(out, READ_SIZE);
        count = room ? read(descriptor, room, READ_SIZE) : -1;
        ff_buffer_truncate(out, size + (count > 0 ? (size_t)count : 0));
    } while (count > 0);
    return count == 0;
}

bool ff_file_open(const char *path, ff_file *file, ff_error *error) {
    *file = (ff_file){0};
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    bool ok = descriptor >= 0 && fstat(descriptor, &facts) == 0;
    if (ok && S_ISREG(facts.st_mode) && facts.st_size > 0) {
        void *mapping = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        ok = mapping != MAP_FAILED;
        file->bytes = ok ? (ff_bytes){mapping, (size_t)facts.st_size} : (ff_bytes){0};
    } else if (ok) {
        ok = ff_read_to_end(descriptor, &file->copy);
        file->bytes = ff_buffer_bytes(&file->copy);
    }
    if (!ok) {
        ff_fail_file(error, "read", path);
        ff_file_close(file);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

void ff_file_close(ff_file *file) {
    if (file->bytes.data && !file->copy.data) {
        munmap((void *)file->bytes.data, file->bytes.size);
    }
    ff_buffer_free(&file->copy);
    *file = (ff_file){0};
}

cJSON *ff_file_read_object(const char *path, ff_error *error) {
    ff_file file;
    if (!ff_file_open(path, &file, error)) {
        return NULL;
    }
    cJSON *json = ff_json_parse(file.bytes, NULL, error);
    ff_file_close(&file);
    if (json && !cJSON_IsObject(json)) {
        cJSON_Delete(json);
        json = NULL;
        ff_error_set(error, FF_ERR_INVALID_VALUE, "the file must hold a JSON object");
    }
    if (!json) {
        ff_fail_about(error, path);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(json, "$schema");
    return json;
}

bool ff_path_is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool ff_path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool ff_path_lies_in(const char *path, const char *folder) {
    char *inner = realpath(path, NULL);
    char *outer = inner ? realpath(folder, NULL) : NULL;
    size_t length = outer && strcmp(outer, "/") != 0 ? strlen(outer) : 0;
    bool inside = outer && strncmp(inner, outer, length) == 0 && inner[length] == '/';
    free(outer);
    free(inner);
    return inside;
}

char *ff_path_folder(ff_arena *arena, const char *path) {
    if (!path) {
        return NULL;
    }
    int length = (int)(ff_path_name(path) - path);
    return length ? ff_arena_printf(arena, "%.*s", length > 1 ? length - 1 : 1, path)
                  : ff_arena_text(arena, ".");
}

char *ff_path_stem(ff_arena *arena, const char *path) {
    char *stem = path ? ff_arena_text(arena, path) : NULL;
    if (!stem) {
        return NULL;
    }
    for (size_t length = strlen(stem); length && stem[length - 1] == '/';) {
        stem[--length] = '\0';
    }
    stem += ff_path_name(stem) - stem;
    char *dot = strrchr(stem, '.');
    if (dot && dot > stem) {
        *dot = '\0';
    }
    return stem;
}

char *ff_path_join(ff_arena *arena, const char *folder, const char *path) {
    if (!folder || !path) {
        return NULL;
    }
    if (!*path || !*folder || *path == '/' || strcmp(folder, ".") == 0) {
        return ff_arena_text(arena, *path ? path : folder);
    }
    return ff_arena_printf(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                           path);
}

char *ff_path_resolve(ff_arena *arena, const char *folder, const char *written) {
    char *path = ff_path_join(arena, folder, written);
    if (path && access(path, F_OK) != 0) {
        ff_straighten_slashes(path);
    }
    return path;
}

bool ff_make_parents(const char *path, ff_error *error) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(ff_path_name(path) - path), path);
    if (!*folder || ff_path_is_folder(folder)) {
        return true;
    }
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) {
            return ff_fail_file(error, "make the folder", folder);
        }
    }
    return true;
}

char *ff_make_scratch_folder(ff_arena *arena, ff_error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = ff_path_join(arena, parent, "farframe-XXXXXX");
    if (!folder || !mkdtemp(folder)) {
        ff_fail_file(error, "make a temporary folder in", parent);
        return NULL;
    }
    return folder;
}

bool ff_remove_file(const char *path, ff_error *error) {
    return unlink(path) == 0 || errno == ENOENT || ff_fail_file(error, "remove", path);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

void ff_remove_tree(const char *folder) {
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

char *ff_sibling_program(ff_arena *arena, const char *name, ff_error *error) {
    char own[PATH_MAX] = "";
    if (readlink("/proc/self/exe", own, sizeof own - 1) < 0) {
        ff_fail_file(error, "find", name);
        return NULL;
    }
    const char *folder = ff_path_folder(arena, own);
    char *path = ff_path_join(arena, folder, name);
    if (path && access(path, F_OK) != 0) {
        char *installed = ff_arena_printf(arena, "%s/../libexec/farframe/%s", folder, name);
        path = installed && access(installed, F_OK) == 0 ? installed : path;
    }
    if (!path || access(path, X_OK) != 0) {
        ff_fail_file(error, "run", path ? path : name);
        return NULL;
    }
    return path;
}
