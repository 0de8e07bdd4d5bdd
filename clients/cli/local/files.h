// Local files: reading them whole, and their names.
#pragma once

#include <cjson/cJSON.h>
#include <string.h>

#include "protocol/base/buffer.h"
#include "protocol/paths/paths.h"

// Sets "cannot ACTION PATH: reason" from errno. Returns false.
bool ff_fail_file(ff_error *error, const char *action, const char *path);
// Puts "SUBJECT: " before the detail, and moves the pointer into it. Returns false.
bool ff_fail_about(ff_error *error, const char *subject);

static inline ff_bytes ff_text_bytes(const char *text) {
    return (ff_bytes){(const uint8_t *)text, strlen(text)};
}

// A file's content: mapped if it is a regular file, else read. Starts as {0}.
typedef struct {
    ff_bytes bytes;
    ff_buffer copy;
} ff_file;

// "-" is standard input.
bool ff_file_open(const char *path, ff_file *file, ff_error *error);
void ff_file_close(ff_file *file);
// Appends all that a descriptor gives. On failure errno says why.
bool ff_read_to_end(int descriptor, ff_buffer *out);

// Reads a file that holds a JSON object, less the "$schema" that is there for editors. The caller
// deletes it. Errors name the file.
cJSON *ff_file_read_object(const char *path, ff_error *error);

bool ff_path_is_file(const char *path);
bool ff_path_is_folder(const char *path);
// Whether `path` is below `folder` once links are resolved. False if either does not exist.
bool ff_path_lies_in(const char *path, const char *folder);
// These return NULL if there is no memory or an argument is NULL.
char *ff_path_folder(ff_arena *arena, const char *path);
// The name without its extension.
char *ff_path_stem(ff_arena *arena, const char *path);
// An absolute `path` stays as it is.
char *ff_path_join(ff_arena *arena, const char *folder, const char *path);
// As ff_path_join, for a path in a document, which may have been written on Windows.
char *ff_path_resolve(ff_arena *arena, const char *folder, const char *written);

// Makes the folders that lead to a file.
bool ff_make_parents(const char *path, ff_error *error);
// Makes a new folder for this user alone, under $TMPDIR.
char *ff_make_scratch_folder(ff_arena *arena, ff_error *error);
// A file that is not there is no error.
bool ff_remove_file(const char *path, ff_error *error);
void ff_remove_tree(const char *folder);

// The path of another of farframe's programs: beside this one, or in ../libexec/farframe.
char *ff_sibling_program(ff_arena *arena, const char *name, ff_error *error);
