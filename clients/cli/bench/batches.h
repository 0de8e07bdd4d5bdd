// What moving nodes costs in a batch: many small environments, beside the same views of a still
// one.
#pragma once

#include "clients/cli/remote/remote.h"

enum { FF_BENCH_ROWS = 1024, FF_BENCH_MOVERS = 20, FF_BENCH_BATCH_SIDE = 64 };

// Of one view, in the quickest of the batches that fit in the time.
typedef struct {
    double seconds;        // as the client sees it
    double worker_seconds; // of processor time, in all workers
} ff_view_cost;

typedef struct {
    ff_view_cost still, moving;
} ff_batch_costs;

// Colour and depth, of that size.
bool ff_measure_batches(ff_remote *remote, const double size[2], double seconds,
                        ff_batch_costs *costs, ff_error *error);

// The same on a private daemon whose gl back end draws nothing, as a fast GPU would hardly hold it
// up. Only Mesa can be told to, so `*measured` is false on any other driver.
bool ff_measure_batches_undrawn(const ff_arguments *arguments, const double size[2], double seconds,
                                ff_batch_costs *costs, bool *measured, ff_error *error);
