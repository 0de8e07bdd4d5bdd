// Loads a seccomp filter into all of the process's threads. It cannot be undone.
#pragma once

#include <seccomp.h>
#include <stddef.h>

#include "protocol/base/error.h"

// Sanitizers map terabytes of shadow memory, and trace the process to look for leaks.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FF_HAS_SHADOW_MEMORY true
#elif defined(__has_feature)
#define FF_HAS_SHADOW_MEMORY (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define FF_HAS_SHADOW_MEMORY false
#endif

// It holds for a system call whose arguments meet all its conditions. Unused ones are zero.
typedef struct {
    int call;
    struct scmp_arg_cmp conditions[2];
} ff_call_rule;

// A refused call does not kill, as libraries probe and cope. It fails with ENOSYS, the one answer
// on which a C library falls back from a call that is newer than these lists to an older one.

// Allows only these, and what it takes to compute, free memory, start threads, write to standard
// output and error, and exit.
bool ff_allow_only_calls(const ff_call_rule *rules, size_t count, ff_error *error);
// Allows all but these, and those that start a process or signal another.
bool ff_refuse_calls(const ff_call_rule *rules, size_t count, ff_error *error);
