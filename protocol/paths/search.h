// The search for a file that a model names. The command line searches the disk with it, and the
// importer the zip that comes of that.
#pragma once

#include <stdbool.h>

// Where the files lie. Each function returns the file that it finds, or NULL. Paths are as the
// model has them, but with forward slashes; letter case and the two ways to write an accent must
// make no difference where nothing matches exactly.
typedef struct {
    void *(*find_at)(void *context, const char *path);
    // For a path that leads nowhere, such as one on the model's first machine. May be NULL.
    void *(*find_elsewhere)(void *context, const char *path);
    void *context;
} ff_file_source;

// Tries `reference` as a URL, as it is and as Windows-1252. False if there is no memory.
bool ff_search_for_file(const ff_file_source *source, const char *reference, void **found);
