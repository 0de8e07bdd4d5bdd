// A batch's reply as .npy files in a folder, one for each plane of each view.
#pragma once

#include "clients/cli/local/draft.h"
#include "clients/cli/local/trees.h"
#include "clients/cli/remote/batch.h"

// Starts with its first four members set. Commit `drafts` at the end, and free them.
typedef struct {
    const char *folder;
    const cJSON *views; // the request's, or NULL
    size_t rows;
    ff_trees *trees;
    ff_drafts drafts;
} ff_stack_files;

// An ff_stack_sink.
bool ff_stack_files_add(void *files, const ff_received_stack *stack, ff_error *error);
