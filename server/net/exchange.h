// One request and its reply. Loop thread only, though others may read `head` and `body`.
//
// The handler must finish every exchange, with ff_exchange_reply, _end, _abort or a WebSocket
// upgrade, and may not touch it afterwards. That holds when the client has gone too: the exchange
// stays valid, and what is sent is dropped.
#pragma once

#include "server/net/head.h"
#include "server/net/server.h"

// What is logged when the client left before the reply was finished; nginx's number for it.
enum { FF_STATUS_CLIENT_LEFT = 499 };

typedef struct {
    // A piece of the body, valid during the call. NULL collects the body in `body` instead.
    void (*on_chunk)(ff_exchange *exchange, ff_bytes chunk);
    // The body is complete, or `error` says why it never will be.
    void (*on_end)(ff_exchange *exchange, const ff_error *error);
    uint64_t limit;
    const char *limit_name; // for the error
} ff_body_reader;

struct ff_exchange {
    ff_head head;
    ff_buffer body;
    char peer[INET6_ADDRSTRLEN];
    bool surplus;        // on a connection past the limit
    uint64_t started_ns; // uv_hrtime
    int status;
    uint64_t received_bytes, sent_bytes; // of the bodies

    // For the handler. `on_cancel` is called if the client leaves when no body is being read.
    void *user;
    void (*on_cancel)(ff_exchange *exchange);

    // Private.
    ff_server *server;
    struct ff_link *link; // NULL once the client has gone
    ff_buffer reply_headers;
    ff_body_reader reader;
    bool paused, body_ended, closes;
};

// Starts reading the body, after "100 Continue" if the client waits for that. A declared length
// past the limit fails at once, and the body is never asked for.
void ff_exchange_read(ff_exchange *exchange, ff_body_reader reader);
// Holds the body back, and with it the client, or lets it flow again.
void ff_exchange_pause(ff_exchange *exchange, bool paused);

// The descriptor that came with the request over a Unix socket, which the caller closes; or -1.
int ff_exchange_take_descriptor(ff_exchange *exchange);

// Frees the collected body before the exchange is finished.
void ff_exchange_drop_body(ff_exchange *exchange);

// Adds a header to the reply. Control characters in the value become spaces.
void ff_exchange_header(ff_exchange *exchange, const char *name, const char *format, ...)
    FF_PRINTF(3);
bool ff_exchange_is_cancelled(const ff_exchange *exchange);

// Sends a whole reply from borrowed pieces, and finishes. `type` is NULL for no content.
void ff_exchange_reply(ff_exchange *exchange, int status, const char *type, const uv_buf_t *pieces,
                       size_t count, ff_release release);

// A reply of unknown length: begin, send any number of times, then end or abort.
void ff_exchange_begin(ff_exchange *exchange, int status, const char *type);
void ff_exchange_send(ff_exchange *exchange, const uv_buf_t *pieces, size_t count,
                      ff_release release);
void ff_exchange_end(ff_exchange *exchange);
// Breaks the connection, so that the client knows the reply to be incomplete.
void ff_exchange_abort(ff_exchange *exchange, int logged_status);
