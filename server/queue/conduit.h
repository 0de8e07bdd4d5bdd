// The daemon's end of a worker's socket: sends without blocking, and yields whole messages.
#pragma once

#include <uv.h>

#include "server/wire/message.h"

typedef struct ff_conduit ff_conduit;

typedef struct {
    // False if the message makes no sense, which ends the conduit. It may not close the conduit.
    bool (*on_message)(void *context, const ff_message *message);
    // The worker has gone, and all that it sent has been read. It must close the conduit.
    void (*on_end)(void *context);
    void *context;
} ff_conduit_handler;

// `far_end` gets the worker's end, for the caller to pass on and close.
bool ff_conduit_open(uv_loop_t *loop, const ff_conduit_handler *handler, ff_conduit **conduit,
                     int *far_end, ff_error *error);
// No callback follows.
void ff_conduit_close(ff_conduit **conduit);

// Takes over the bytes, and the descriptor unless it is negative. If they cannot be sent, the
// conduit ends later. No callback runs from inside this call.
void ff_conduit_send(ff_conduit *conduit, ff_buffer *messages, int descriptor);
