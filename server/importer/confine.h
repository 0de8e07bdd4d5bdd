// Takes from the importer all that reading a file does not need.
#pragma once

#include "protocol/base/error.h"
#include "server/import_job.h"

// Sanitizers map terabytes of shadow memory, which RLIMIT_DATA would count.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FF_HAS_SHADOW_MEMORY true
#elif defined(__has_feature)
#define FF_HAS_SHADOW_MEMORY (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define FF_HAS_SHADOW_MEMORY false
#endif

// Afterwards the process can compute, allocate, start threads, and write to standard output,
// standard error and FF_IMPORT_PRODUCT; every other system call fails. It cannot be undone.
// Call it before any thread starts, and read nothing if it fails.
bool ff_confine(const ff_import_job *job, ff_error *error);
