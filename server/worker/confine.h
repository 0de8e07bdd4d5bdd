// Takes from a worker what drawing does not need. Call it once the back end is open.
#pragma once

#include "protocol/base/error.h"

// Afterwards a cpu worker can compute, read files, load libraries and talk to its daemon. A gl
// worker keeps what its driver may need, but reaches no network and no other process.
bool ff_confine_worker(bool is_cpu, ff_error *error);
