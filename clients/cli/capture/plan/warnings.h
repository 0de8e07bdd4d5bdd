// Distinct warnings in the order in which they came, for the report.
#pragma once

#include "clients/cli/local/trees.h"

// Starts as {0}; free `trees`.
typedef struct {
    ff_trees trees;
    cJSON *list; // of texts; NULL while there are none
} ff_warnings;

bool ff_warnings_have(const ff_warnings *warnings, const char *text);
// Past the limit, a last warning says that there were more.
void ff_warnings_add(ff_warnings *warnings, const char *text);
// Adds what ff_warn is told from here on, after its subject unless that is `own`, which may be
// NULL. NULL `warnings` ends that.
void ff_warnings_collect(ff_warnings *warnings, const char *own);
