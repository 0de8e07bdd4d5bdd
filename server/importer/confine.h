// Takes from the importer all that reading a file does not need.
#pragma once

#include "protocol/base/error.h"
#include "server/import_job.h"
#include "server/seccomp/filter.h"

// Afterwards the process can compute, allocate, start threads, and write to standard output,
// standard error and FF_IMPORT_PRODUCT; every other system call fails. It cannot be undone.
// Call it before any thread starts, and read nothing if it fails.
bool ff_confine(const ff_import_job *job, ff_error *error);
