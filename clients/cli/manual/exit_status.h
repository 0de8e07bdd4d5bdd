// What the command's exit status means.
#pragma once

#include "protocol/base/error.h"

#define FF_EXIT_STATUSES(X)                                                                        \
    X(SUCCESS, "Success")                                                                          \
    X(FAILURE, "A fault in the renderer or the machine, such as a full disk or a failed check")    \
    X(USAGE, "The command line is wrong")                                                          \
    X(INPUT, "A model, scene, script or name is wrong or missing")                                 \
    X(UNREACHABLE, "The server cannot be reached, or stayed busy")                                 \
    X(DENIED, "The token is missing or wrong, or may not do that")                                 \
    X(CONFLICT,                                                                                    \
      "The scene has changed since the revision given, or the asset or folder is in use")          \
    X(PARTIAL, "A capture finished, but without some of its models")

typedef enum {
#define FF_EXIT_NAME(name, meaning) FF_EXIT_##name,
    FF_EXIT_STATUSES(FF_EXIT_NAME)
#undef FF_EXIT_NAME
} ff_exit_status;

// The one outcome of a command that no server ever reports.
#define FF_ERR_PARTIAL FF_ERROR_COUNT

static inline ff_exit_status ff_exit_status_of(ff_code code) {
    if (code == FF_ERR_PARTIAL) {
        return FF_EXIT_PARTIAL;
    }
    switch (code) {
    case FF_ERR_BAD_REQUEST:
        return FF_EXIT_USAGE;
    case FF_ERR_BUSY:
    case FF_ERR_REQUEST_TIMEOUT:
        return FF_EXIT_UNREACHABLE;
    case FF_ERR_UNAUTHORIZED:
    case FF_ERR_FORBIDDEN:
        return FF_EXIT_DENIED;
    case FF_ERR_STALE_REVISION:
    case FF_ERR_IN_USE:
        return FF_EXIT_CONFLICT;
    default:
        return ff_code_status(code) < 500 ? FF_EXIT_INPUT : FF_EXIT_FAILURE;
    }
}
