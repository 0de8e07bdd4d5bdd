#include "protocol/paths/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicase.h>
#include <unistr.h>

#include "protocol/base/buffer.h"
#include "protocol/base/utf8.h"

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

char *ff_path_recode(ff_arena *arena, const char *text) {
    // Its other bytes are their own code points.
    enum { FIRST_SPECIAL = 0x80, LONGEST_CHARACTER = 3 };
    static const uint16_t specials[] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    size_t size = strlen(text);
    if (ff_utf8_valid_prefix(text, size) == size) {
        return ff_arena_text(arena, text);
    }
    uint8_t *recoded = ff_arena_array(arena, size + 1, LONGEST_CHARACTER);
    for (size_t at = 0, used = 0; recoded && at < size; at++) {
        unsigned byte = (uint8_t)text[at];
        bool special = byte - FIRST_SPECIAL < FF_COUNT(specials);
        used += (size_t)u8_uctomb(recoded + used, special ? specials[byte - FIRST_SPECIAL] : byte,
                                  LONGEST_CHARACTER);
    }
    return (char *)recoded;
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

const char *ff_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *ff_path_extension(const char *path) {
    const char *dot = strrchr(ff_path_name(path), '.');
    return dot ? dot + 1 : path + strlen(path);
}

bool ff_path_has_extension(const char *path, const char *extensions) {
    const char *extension = ff_path_extension(path);
    while (extensions && *extensions) {
        size_t length = strcspn(extensions, " ");
        if (length == strlen(extension) && strncasecmp(extension, extensions, length) == 0) {
            return true;
        }
        extensions += length + (extensions[length] == ' ');
    }
    return false;
}

void ff_straighten_slashes(char *path) {
    for (; (path = strchr(path, '\\')); path++) {
        *path = '/';
    }
}
