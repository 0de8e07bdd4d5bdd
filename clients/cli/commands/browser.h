// Opens an address in the user's browser.
#pragma once

#include "protocol/base/error.h"

// Every local user can read a command line, so a secret address goes by way of a page that only
// this user can read. That is removed `seconds` after this process has ended, however it ends.
bool ff_open_browser(const char *address, bool is_secret, unsigned seconds, ff_error *error);
