// farframed --copy-from, which `farframe store copy` runs.
#pragma once

#include "protocol/base/error.h"

// Each is a directory or a bucket's URL. Prints the totals.
bool ff_run_copy(const char *from, const char *to, ff_error *error);
