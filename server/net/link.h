// Inside server/net: one connection, with its unread input, its writes and its deadline.
// HTTP, then perhaps WebSocket, is spoken over it.
#pragma once

#include <limits.h>
#include <netinet/in.h>
#include <sys/queue.h>

#include "server/net/server.h"

typedef struct ff_link ff_link;

typedef union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe; // a Unix socket
} ff_socket;

// None of these is called from within a call to an ff_link function.
typedef struct {
    // There may be new input, or room for output. Uses what it can of `unread`.
    void (*advance)(ff_link *link);
    void (*expire)(ff_link *link);
    // Whether a draining server should wait for it.
    bool (*is_busy)(const ff_link *link);
    // Nothing more will be read or sent. Frees `state`.
    void (*detach)(ff_link *link);
} ff_link_protocol;

struct ff_link {
    ff_server *server;
    const ff_link_protocol *protocol;
    void *state;
    char peer[INET6_ADDRSTRLEN];
    bool surplus; // accepted past the limit, to be told so
    bool ending;  // writes are dropped, input is discarded
    ff_bytes unread;
    size_t pending_writes;
    size_t held_bytes; // by pending writes
    int descriptor;    // the last that came over a Unix socket and has not been taken; or -1

    ff_socket socket;
    STAILQ_HEAD(, ff_link_write) writes; // the pending ones
    size_t writes_out;                   // the first of them, which `writing` has
    uv_write_t writing;
    uv_shutdown_t shutdown;
    ff_buffer stash; // holds `unread` between reads
    bool reading, woken, peer_ended, is_shut, flushed;
    uint64_t deadline;     // in loop time; 0: none
    uint64_t linger_limit; // in loop time
    uint64_t queued_bytes, delivered_bytes, delivered_at;
    LIST_ENTRY(ff_link) among_all;
    TAILQ_ENTRY(ff_link) among_woken;
};

enum {
    FF_READ_SIZE = 256 << 10,
    FF_PACE_BYTES = 16 << 10 // of a body or a message, that earn it another receive_timeout
};

struct ff_server {
    ff_server_desc desc;
    ff_server_stats stats;
    uv_loop_t *loop;
    ff_socket listener;
    const char *path; // of a Unix socket, which is ours to remove; else NULL
    uv_timer_t sweeper;
    uv_idle_t waker;
    LIST_HEAD(, ff_link) links;
    TAILQ_HEAD(, ff_link) woken;
    size_t references; // handles, links and exchanges
    bool loopback, draining;
    void (*on_drained)(void *context);
    void *drained_context;
    char url[PATH_MAX];
    char read_buffer[FF_READ_SIZE];
};

void ff_server_release(ff_server *server);
// Whether `more` bytes may join the `held` ones of one body or message.
bool ff_server_has_room(const ff_server *server, uint64_t held, uint64_t more, ff_error *error);

static inline size_t ff_total_size(const uv_buf_t *pieces, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += pieces[i].len;
    }
    return size;
}

// Accepts one waiting connection; NULL if that fails.
ff_link *ff_link_accept(ff_server *server);
// Makes the link speak HTTP.
bool ff_http_attach(ff_link *link);

// Sends a copy of `before`, the borrowed `pieces`, then the static text `after` (or NULL).
void ff_link_write(ff_link *link, ff_bytes before, const uv_buf_t *pieces, size_t count,
                   const char *after, ff_release release);
// Sets its `descriptor`, and closes the one before.
void ff_link_keep_descriptor(ff_link *link, int descriptor);
// Has `advance` called soon.
void ff_link_wake(ff_link *link);
// Has `expire` called after that long; 0 is never.
void ff_link_expire_in(ff_link *link, double seconds);
// Enforces the deadlines.
void ff_link_sweep(ff_link *link);
// Sends what is queued, then closes once the client has stopped sending: closing on unread input
// would reset the connection and take the reply with it.
void ff_link_end(ff_link *link);
// Closes now, with a reset, so that a cut reply cannot pass for a whole one.
void ff_link_abort(ff_link *link);
void ff_link_close(ff_link *link);
