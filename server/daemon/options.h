// The daemon's flags and their FARFRAME_* variables.
#pragma once

#include "protocol/base/arena.h"
#include "server/api/api.h"
#include "server/daemon/pages.h"

typedef struct {
    ff_api_desc api; // without the tokens
    const char *data_dir, *store, *copy_from;
    uint64_t cache_bytes;
    const char *token_file, *read_token_file;
    const char *log_level;
    ff_names devices;
    uint64_t workers, importers;
    bool no_spare_workers;
    double drain_delay, drain_timeout;
    bool require_gpu, software_video, exit_with_parent, is_private;
    const ff_flag *flags;  // their table
    ff_page_printer *page; // if set, print that and do nothing else
} ff_options;

// A flag wins over its variable. `words` ends with NULL; the options point into `arena`.
bool ff_options_read(ff_options *options, char **words, ff_arena *arena, ff_error *error);
