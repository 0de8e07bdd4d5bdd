// A listening Unix socket for its owner alone.
#pragma once

#include <stdbool.h>

#include "protocol/base/error.h"

// Returns a bound socket, or -1. It takes the place of one that nobody listens on any more, and of
// no other file.
int ff_unix_socket_bind(const char *path, ff_error *error);

// Whether the peer of a connection runs as our user, or as root.
bool ff_unix_peer_is_owner(int connection);
