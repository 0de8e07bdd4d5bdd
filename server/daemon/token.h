// Reading the daemon's tokens.
#pragma once

#include "protocol/base/arena.h"

// From `file` if it is not NULL, else from the variable, else NULL. Blank space and a BOM around
// the token are dropped. It lives in `arena`, and never appears in an error.
bool ff_token_read(const char *file, const char *variable, ff_arena *arena, const char **token,
                   ff_error *error);
