// Paths as models and zips spell them. These work on their text alone, and touch no file.
// Results live in the arena; NULL, as an argument or a result, means that there was no memory.
#pragma once

#include "protocol/base/arena.h"

// With forward slashes, and without empty, "." and ".." segments; ".." stops at the top.
char *ff_path_clean(ff_arena *arena, const char *path);
// The same for paths that differ only in letter case or in how their accents are composed.
char *ff_path_fold(ff_arena *arena, const char *path);
// As it is if it is UTF-8. Else it is read as Windows-1252, in which no two bytes are alike.
char *ff_path_recode(ff_arena *arena, const char *text);
// Undoes percent-encoding. `size`, which may be NULL, gets the length of the result.
char *ff_path_unescape(ff_arena *arena, const char *text, size_t *size);

// The last component; it points into `path`.
const char *ff_path_name(const char *path);
// What follows the name's last dot; empty if it has none.
const char *ff_path_extension(const char *path);
// Whether the extension is, in any letter case, one of `extensions`, such as "png jpg", or NULL.
bool ff_path_has_extension(const char *path, const char *extensions);
// Turns backslashes into slashes.
void ff_straighten_slashes(char *path);
