#include "server/importer/context/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>

char *ff_path_clean(ff_arena *arena, const char *path) {
    char *clean = path ? ff_arena_array(arena, strlen(path) + 1, 1) : NULL;
    if (!clean) {
        return NULL;
    }
    size_t used = 0;
    while (*path) {
        size_t length = strcspn(path, "/\\");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            const char *slash = memrchr(clean, '/', used);
            used = slash ? (size_t)(slash - clean) : 0;
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            if (used) {
                clean[used++] = '/';
            }
            memcpy(clean + used, path, length);
            used += length;
        }
        path += length + (path[length] != '\0');
    }
    clean[used] = '\0';
    return clean;
}

char *ff_path_fold(ff_arena *arena, const char *path) {
    size_t size = 0;
    uint8_t *folded =
        path ? u8_casefold((const uint8_t *)path, strlen(path) + 1, NULL, UNINORM_NFC, NULL, &size)
             : NULL;
    char *copy = folded ? ff_arena_copy(arena, folded, size) : NULL;
    free(folded);
    return copy;
}

char *ff_path_unescape(ff_arena *arena, const char *text, size_t *size) {
    char *plain = ff_arena_array(arena, strlen(text) + 1, 1);
    size_t used = 0;
    while (plain && *text) {
        if (text[0] == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            plain[used++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 3;
        } else {
            plain[used++] = *text++;
        }
    }
    if (size) {
        *size = used;
    }
    return plain;
}

const char *ff_path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ff_path_has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(ff_path_base(path), '.');
    while (dot && extensions && *extensions) {
        size_t length = strcspn(extensions, " ");
        if (strlen(dot + 1) == length && strncasecmp(dot + 1, extensions, length) == 0) {
            return true;
        }
        extensions += length + (extensions[length] != '\0');
    }
    return false;
}
