// The daemon's life: start the parts, serve, drain on a signal, close.
#pragma once

#include "server/daemon/options.h"

// Returns when it has shut down; false if it could not start or could not close everything.
bool ff_daemon_run(const ff_options *options, ff_error *error);
