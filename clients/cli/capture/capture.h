// Runs a capture script.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/remote/remote.h"

// What the command line says. The last three override the script, and may be NULL.
typedef struct {
    const char *script;
    size_t shard, shard_count;
    bool resume, overwrite;
    bool dry_run; // print each view as a line of JSON, and write nothing
    const char *folder;
    const char *models; // a file or a folder
    const cJSON *seed;
} ff_capture_desc;

// Reads and checks the script, and uploads the files that it names, but for its models.
// Free the plan even on failure.
bool ff_capture_plan(ff_remote *remote, const ff_capture_desc *desc, ff_plan *plan,
                     ff_error *error);
// FF_ERR_PARTIAL if it has finished without some of several models.
bool ff_capture_run(ff_remote *remote, const ff_capture_desc *desc, const ff_plan *plan,
                    ff_error *error);
