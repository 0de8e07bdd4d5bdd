// Rates, as a client sees them. Each is measured for about `seconds`, after a warm-up.
#pragma once

#include "clients/cli/bench/subjects.h"
#include "clients/cli/remote/remote.h"

// `request` has no views; they are the subject's, round and round.
bool ff_measure_frames(ff_remote *remote, const ff_bench_subject *subject, const cJSON *request,
                       double seconds, double *rate, ff_error *error);
// One call after another, on one kept-alive connection.
bool ff_measure_calls(ff_remote *remote, const ff_call *call, double seconds, double *rate,
                      ff_error *error);
