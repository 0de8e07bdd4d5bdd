// farframe's routes, served over a store and a queue. Loop thread only.
#pragma once

#include "server/api/access.h"
#include "server/net/server.h"
#include "server/queue/queue.h"
#include "server/store/store.h"

typedef struct ff_api ff_api;

// Name, default, meaning. Each is a daemon flag, like those of FF_LIMITS.
#define FF_API_LIMITS(X)                                                                           \
    X(uploads, 256, "uploads that are arriving or being imported")                                 \
    X(unsent_bytes, 512 << 20,                                                                     \
      "bytes of scenes, descriptions and files that clients have not read")                        \
    X(ephemeral_bytes, 1 << 30,                                                                    \
      "memory that the ephemeral scenes and streams of all WebSockets keep")                       \
    X(batch_calls, 256, "calls in one JSON-RPC batch")                                             \
    X(socket_renders, 32, "running render calls on one WebSocket; further ones wait")              \
    X(socket_streams, 16, "streams on one WebSocket")                                              \
    X(socket_scenes, 64, "ephemeral scenes on one WebSocket")

typedef struct {
#define FF_API_LIMIT_FIELD(name, fallback, meaning) uint64_t name;
    FF_API_LIMITS(FF_API_LIMIT_FIELD)
#undef FF_API_LIMIT_FIELD
} ff_api_limits;

// All that it points to outlives the API.
typedef struct {
    const char *address;
    ff_access access; // `loopback` is found out from the address
    bool insecure;    // may listen beyond loopback without a token
    ff_limits limits;
    ff_api_limits api_limits;
    ff_server_limits server_limits;
    ff_queue_limits queue_limits; // to be reported
    uint64_t import_timeout;      // likewise
} ff_api_desc;

// Binds the address, so that a bad one fails before anything else is started.
ff_api *ff_api_create(uv_loop_t *loop, const ff_api_desc *desc, ff_error *error);
bool ff_api_serve(ff_api *api, ff_store *store, ff_queue *queue, ff_error *error);
const char *ff_api_url(const ff_api *api);

// Shutting down takes these steps, of which the first two may be left out.
// 1. /readyz answers 503, and connections are served as before.
void ff_api_retire(ff_api *api);
// 2. New work is refused, and `on_drained` is called when the running work has been delivered.
void ff_api_drain(ff_api *api, void (*on_drained)(void *context), void *context);
// 3. Drops the connections. `on_closed` is called, and the API freed, when its threads have ended
// and it uses neither the store nor the queue any more.
void ff_api_close(ff_api **api, void (*on_closed)(void *context), void *context);
