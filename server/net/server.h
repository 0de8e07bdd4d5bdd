// An HTTP/1.1 server on a libuv loop. Everything here happens on the loop's thread.
#pragma once

#include <uv.h>

#include "protocol/base/buffer.h"

typedef struct ff_server ff_server;
typedef struct ff_exchange ff_exchange;

// Called once when borrowed bytes have been sent or dropped, perhaps before the call returns.
typedef struct {
    void (*call)(void *context);
    void *context;
    size_t held_bytes; // of heap that nothing else accounts for
} ff_release;

static inline uv_buf_t ff_borrow(const void *data, size_t size) {
    return (uv_buf_t){.base = (char *)data, .len = size};
}

// Name, default, meaning. Each is a daemon flag, like those of FF_LIMITS.
#define FF_SERVER_LIMITS(X)                                                                        \
    X(connections, 10000, "open connections")                                                      \
    X(head_bytes, 64 << 10, "bytes in a request's URL and headers")                                \
    X(buffered_bytes, 512 << 20, "bytes of JSON bodies, forms and messages in memory at once")

// Name, default in seconds, meaning.
#define FF_SERVER_TIMEOUTS(X)                                                                      \
    X(idle_timeout, 75, "that a connection may wait between requests")                             \
    X(receive_timeout, 30, "for a request's headers, and each 16 KiB of a body or message")        \
    X(send_timeout, 120, "that a client may take none of its reply")                               \
    X(socket_timeout, 300, "that a WebSocket may answer no ping")

typedef struct {
#define FF_SERVER_LIMIT_FIELD(name, fallback, meaning) uint64_t name;
#define FF_SERVER_TIMEOUT_FIELD(name, fallback, meaning) double name;
    FF_SERVER_LIMITS(FF_SERVER_LIMIT_FIELD)
    FF_SERVER_TIMEOUTS(FF_SERVER_TIMEOUT_FIELD)
#undef FF_SERVER_LIMIT_FIELD
#undef FF_SERVER_TIMEOUT_FIELD
} ff_server_limits;

typedef struct {
    const char *address; // HOST:PORT or unix:PATH
    ff_server_limits limits;
    // A request's head has arrived, or `refusal` says why none can be read. The handler owns the
    // exchange until it finishes it.
    void (*on_request)(void *context, ff_exchange *exchange, const ff_error *refusal);
    // The exchange is finished and about to be freed.
    void (*on_finish)(void *context, const ff_exchange *exchange);
    void *context;
} ff_server_desc;

typedef struct {
    uint64_t connections;
    uint64_t buffered_bytes;
    uint64_t unsent_bytes; // the `held_bytes` of all pending writes
    uint64_t received_bytes, sent_bytes;
} ff_server_stats;

// Binds the address. Copies `desc`.
ff_server *ff_server_create(uv_loop_t *loop, const ff_server_desc *desc, ff_error *error);
bool ff_server_listen(ff_server *server, ff_error *error);

// The bound address, such as http://127.0.0.1:7373 or unix:/run/farframe.sock.
const char *ff_server_url(const ff_server *server);
bool ff_server_is_loopback(const ff_server *server);
ff_server_stats ff_server_get_stats(const ff_server *server);

// Ends keep-alive, and calls `on_drained` once no exchange, WebSocket or unsent reply is left.
// Connections are still accepted, so that probes can be answered.
void ff_server_drain(ff_server *server, void (*on_drained)(void *context), void *context);

// Closes the listener and every connection, which cancels their exchanges. The memory goes when
// the loop has closed the handles and the last exchange is finished.
void ff_server_destroy(ff_server **server);
