// The server's end of a WebSocket. Loop thread only.
#pragma once

#include "server/net/exchange.h"
#include "server/net/socket_reader.h"

typedef struct ff_websocket ff_websocket;

// None is called from within a call to an ff_websocket function.
typedef struct {
    // The callee takes the content, which is UTF-8 unless it is binary. No other message comes
    // until ff_websocket_next.
    void (*on_message)(void *context, ff_buffer content, bool is_binary);
    // No more messages can be delivered for now.
    void (*on_lull)(void *context);
    // The socket is gone and may not be used again.
    void (*on_close)(void *context);
    void *context;
    uint64_t message_limit;
    // Then messages are tiny and the socket is short-lived, until ff_websocket_trust.
    bool untrusted;
} ff_websocket_desc;

// Completes the handshake and finishes the exchange. On failure the exchange is left to answer.
ff_websocket *ff_websocket_accept(ff_exchange *exchange, const ff_websocket_desc *desc,
                                  ff_error *error);
void ff_websocket_trust(ff_websocket *socket);

// The last message has been dealt with.
void ff_websocket_next(ff_websocket *socket);

// Has `on_lull` called soon.
void ff_websocket_wake(ff_websocket *socket);

// Takes the text and leaves {0}. One that has failed breaks the connection.
void ff_websocket_send_text(ff_websocket *socket, ff_buffer *text);
// One binary message of borrowed pieces.
void ff_websocket_send_binary(ff_websocket *socket, const uv_buf_t *pieces, size_t count,
                              ff_release release);

// Sends what is queued and a close frame; `on_close` follows.
void ff_websocket_close(ff_websocket *socket, int code, const char *reason);
