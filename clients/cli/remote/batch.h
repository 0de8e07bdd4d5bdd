// Renders a batch, and starts it again if the reply breaks off.
#pragma once

#include "clients/cli/remote/remote.h"

// One of a row's views, in consecutive rows. It lasts for the call that gets it.
typedef struct {
    size_t view, row, rows; // within the request's
    const cJSON *header;
    ff_bytes payload;
} ff_received_stack;

typedef bool ff_stack_sink(void *context, const ff_received_stack *stack, ff_error *error);

// `request` has its `rows`. After a retry, `sink` gets rows that it has had already.
bool ff_render_batch(ff_remote *remote, const cJSON *request, ff_bytes table, ff_stack_sink *sink,
                     void *context, ff_error *error);
