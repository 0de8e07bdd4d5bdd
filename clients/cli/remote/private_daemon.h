// A farframed of the command's own, with a throw-away store and a Unix socket in that.
//
// A keeper process stands between the two. It waits for the end of a pipe that only the command
// holds, then ends the daemon and removes the store, so that not even SIGKILL leaves either behind.
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "clients/cli/local/files.h"

enum { FF_PRIVATE_URL_SIZE = PATH_MAX, FF_TOKEN_BYTES = 24 };

typedef struct {
    const char *const *flags;     // for farframed; ends with NULL
    const char *const *variables; // NAME=VALUE, beside ours; ends with NULL, or is NULL
    bool for_browser;             // it listens on a free loopback port instead
    bool verbose;                 // its log goes to our standard error
} ff_private_daemon_desc;

// Starts as {0}.
typedef struct {
    pid_t keeper;
    int lifeline, announcement, log;
    char token[2 * FF_TOKEN_BYTES + 1];
    char url[FF_PRIVATE_URL_SIZE]; // empty until it has announced itself
} ff_private_daemon;

// Returns at once, so that the caller can work while the daemon starts. It forks: call it before
// any thread exists. Stop the daemon even on failure.
bool ff_private_daemon_start(ff_private_daemon *daemon, const ff_private_daemon_desc *desc,
                             ff_error *error);
// Waits for `url`. If the daemon ends instead, the error gives its last words.
bool ff_private_daemon_wait(ff_private_daemon *daemon, ff_error *error);
// False, with its last words, if it has ended or does so within `milliseconds`.
bool ff_private_daemon_check(ff_private_daemon *daemon, int milliseconds, ff_error *error);
void ff_private_daemon_stop(ff_private_daemon *daemon);
