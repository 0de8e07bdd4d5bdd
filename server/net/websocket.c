#include "server/net/websocket.h"

#include <endian.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wslay/wslay.h>

#include "protocol/base/maths.h"
#include "server/net/http.h"

enum {
    KEY_LENGTH = 24, // 16 bytes in base64
    UNTRUSTED_MESSAGE_BYTES = 4096,
    UNSENT_BYTES = 1 << 20, // of answers, at which the client's messages wait
    MESSAGES_A_TURN = 64,   // before other connections get theirs
    PING_SECONDS = 25,      // under the idle timeouts of common proxies
    FINAL_FRAGMENT = 0x80,
    LENGTH_IN_16_BITS = 126,
    LENGTH_IN_64_BITS = 127,
    LONGEST_HEADER = 10
};

static const char HANDSHAKE_GUID[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

struct ff_websocket {
    ff_websocket_desc desc;
    ff_link *link;
    ff_socket_reader reader;
    bool waiting;         // for ff_websocket_next
    size_t charged_bytes; // counted among the server's buffered bytes
    uint64_t heard_at;    // in loop time
    uint64_t paced_at;    // when the message began, or last passed a multiple of FF_PACE_BYTES
};

static size_t write_header(uint8_t header[LONGEST_HEADER], int opcode, uint64_t size) {
    size_t extra = size < LENGTH_IN_16_BITS ? 0 : size <= UINT16_MAX ? 2 : 8;
    uint64_t big_endian = htobe64(size);
    header[0] = (uint8_t)(FINAL_FRAGMENT | opcode);
    header[1] = extra == 0 ? (uint8_t)size : extra == 2 ? LENGTH_IN_16_BITS : LENGTH_IN_64_BITS;
    memcpy(header + 2, (const uint8_t *)&big_endian + sizeof big_endian - extra, extra);
    return 2 + extra;
}

static void send_control(ff_websocket *socket, int opcode, ff_bytes payload) {
    uint8_t frame[LONGEST_HEADER + FF_CONTROL_BYTES];
    size_t size = write_header(frame, opcode, payload.size);
    memcpy(frame + size, payload.data, payload.size);
    ff_link_write(socket->link, (ff_bytes){frame, size + payload.size}, NULL, 0, NULL,
                  (ff_release){0});
}

static void send_message(ff_websocket *socket, int opcode, const uv_buf_t *pieces, size_t count,
                         ff_release release) {
    uint8_t header[LONGEST_HEADER];
    ff_bytes before = {header, write_header(header, opcode, ff_total_size(pieces, count))};
    ff_link_write(socket->link, before, pieces, count, NULL, release);
}

void ff_websocket_send_text(ff_websocket *socket, ff_buffer *text) {
    if (text->failed) {
        ff_link_abort(socket->link);
    }
    uv_buf_t content = ff_borrow(text->data, text->size);
    send_message(socket, WSLAY_TEXT_FRAME, &content, 1,
                 (ff_release){free, text->data, text->capacity});
    *text = (ff_buffer){0};
}

void ff_websocket_send_binary(ff_websocket *socket, const uv_buf_t *pieces, size_t count,
                              ff_release release) {
    send_message(socket, WSLAY_BINARY_FRAME, pieces, count, release);
}

void ff_websocket_close(ff_websocket *socket, int code, const char *reason) {
    uint8_t payload[FF_CONTROL_BYTES] = {(uint8_t)(code >> 8), (uint8_t)code};
    size_t size = strnlen(reason, sizeof payload - 2);
    memcpy(payload + 2, reason, size);
    send_control(socket, WSLAY_CONNECTION_CLOSE, (ff_bytes){payload, 2 + size});
    ff_link_end(socket->link);
}

static void charge(ff_websocket *socket, size_t bytes) {
    socket->link->server->stats.buffered_bytes += bytes - socket->charged_bytes;
    socket->charged_bytes = bytes;
}

void ff_websocket_wake(ff_websocket *socket) {
    ff_link_wake(socket->link);
}

void ff_websocket_next(ff_websocket *socket) {
    socket->waiting = false;
    charge(socket, 0);
    ff_link_wake(socket->link);
}

static void deliver(ff_websocket *socket) {
    ff_buffer content = socket->reader.message;
    socket->reader.message = (ff_buffer){0};
    socket->waiting = true;
    socket->desc.on_message(socket->desc.context, content, socket->reader.is_binary);
}

static void read_messages(ff_link *link) {
    ff_websocket *socket = link->state;
    ff_socket_reader *reader = &socket->reader;
    for (int turn = 0; !socket->waiting && !link->ending && link->held_bytes < UNSENT_BYTES;
         turn++) {
        if (turn == MESSAGES_A_TURN) {
            ff_link_wake(link);
            return;
        }
        if (link->unread.size > 0) {
            socket->heard_at = uv_now(link->server->loop);
        }
        ff_socket_event event = ff_socket_read(reader, &link->unread);
        ff_error error;
        if (!ff_server_has_room(link->server, socket->charged_bytes,
                                reader->message.size - socket->charged_bytes, &error)) {
            ff_websocket_close(socket, FF_CLOSE_TRY_LATER, error.detail);
            return;
        }
        if (socket->charged_bytes == 0 ||
            socket->charged_bytes / FF_PACE_BYTES != reader->message.size / FF_PACE_BYTES) {
            socket->paced_at = uv_now(link->server->loop);
        }
        charge(socket, reader->message.size);
        switch (event) {
        case FF_SOCKET_NEED_MORE:
            return;
        case FF_SOCKET_MESSAGE:
            deliver(socket);
            break;
        case FF_SOCKET_PING:
            send_control(socket, WSLAY_PONG, (ff_bytes){reader->control, reader->control_size});
            break;
        case FF_SOCKET_CLOSE:
            ff_websocket_close(socket, reader->close_code, reader->close_reason);
            break;
        }
    }
}

static void advance(ff_link *link) {
    const ff_websocket *socket = link->state;
    read_messages(link);
    if (!link->ending) {
        socket->desc.on_lull(socket->desc.context);
    }
}

static void schedule_ping(ff_link *link) {
    ff_link_expire_in(link, FF_MIN(PING_SECONDS, link->server->desc.limits.socket_timeout / 3));
}

static void expire(ff_link *link) {
    ff_websocket *socket = link->state;
    uint64_t now = uv_now(link->server->loop);
    if (socket->waiting || link->pending_writes > 0) {
        socket->heard_at = now; // we are not listening, or our ping has not left
    }
    if (socket->reader.message.size == 0 || link->held_bytes >= UNSENT_BYTES) {
        socket->paced_at = now;
    }
    if (socket->desc.untrusted) {
        ff_websocket_close(socket, FF_CLOSE_POLICY, "no token came in time");
    } else if ((double)(now - socket->paced_at) >
               link->server->desc.limits.receive_timeout * 1000) {
        ff_websocket_close(socket, FF_CLOSE_POLICY, "a message stalled (--receive-timeout)");
    } else if ((double)(now - socket->heard_at) > link->server->desc.limits.socket_timeout * 1000) {
        ff_websocket_close(socket, FF_CLOSE_GOING_AWAY, "pings went unanswered");
    } else {
        send_control(socket, WSLAY_PING, (ff_bytes){(const uint8_t *)"", 0});
        schedule_ping(link);
    }
}

static bool is_busy(const ff_link *link) {
    (void)link;
    return true;
}

static void detach(ff_link *link) {
    ff_websocket *socket = link->state;
    socket->desc.on_close(socket->desc.context);
    charge(socket, 0);
    ff_socket_reader_free(&socket->reader);
    free(socket);
}

static const ff_link_protocol WEBSOCKET = {advance, expire, is_busy, detach};

void ff_websocket_trust(ff_websocket *socket) {
    socket->desc.untrusted = false;
    socket->reader.message_limit = socket->desc.message_limit;
    schedule_ping(socket->link);
}

static bool check_handshake(ff_exchange *exchange, const char *key, ff_error *error) {
    const ff_head *head = &exchange->head;
    if (strcmp(head->method, "GET") != 0 || head->http_1_0 || !exchange->body_ended ||
        !ff_head_lists(head, "Upgrade", "websocket") ||
        !ff_head_lists(head, "Connection", "upgrade") || ff_exchange_is_cancelled(exchange)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "this route takes only a WebSocket handshake");
    }
    if (!ff_head_lists(head, "Sec-WebSocket-Version", "13")) {
        ff_exchange_header(exchange, "Sec-WebSocket-Version", "13");
        return ff_fail(error, FF_ERR_BAD_REQUEST, "Sec-WebSocket-Version must be 13");
    }
    return (key && strlen(key) == KEY_LENGTH) ||
           ff_fail(error, FF_ERR_BAD_REQUEST, "Sec-WebSocket-Key must be 16 bytes in base64");
}

static void add_handshake_headers(ff_exchange *exchange, const char *key) {
    char text[KEY_LENGTH + sizeof HANDSHAKE_GUID];
    unsigned char digest[SHA_DIGEST_LENGTH];
    unsigned char encoded[2 * SHA_DIGEST_LENGTH];
    snprintf(text, sizeof text, "%s%s", key, HANDSHAKE_GUID);
    SHA1((const unsigned char *)text, strlen(text), digest);
    EVP_EncodeBlock(encoded, digest, sizeof digest);
    ff_exchange_header(exchange, "Upgrade", "websocket");
    ff_exchange_header(exchange, "Connection", "Upgrade");
    ff_exchange_header(exchange, "Sec-WebSocket-Accept", "%s", encoded);
}

ff_websocket *ff_websocket_accept(ff_exchange *exchange, const ff_websocket_desc *desc,
                                  ff_error *error) {
    const char *key = ff_head_header(&exchange->head, "Sec-WebSocket-Key");
    if (!check_handshake(exchange, key, error)) {
        return NULL;
    }
    ff_websocket *socket = calloc(1, sizeof *socket);
    if (!socket || !ff_socket_reader_init(&socket->reader, UNTRUSTED_MESSAGE_BYTES)) {
        free(socket);
        (void)ff_fail_memory(error);
        return NULL;
    }
    ff_link *link = exchange->link;
    add_handshake_headers(exchange, key);
    ff_exchange_switch(exchange);
    link->protocol = &WEBSOCKET;
    link->state = socket;
    socket->desc = *desc;
    socket->link = link;
    socket->heard_at = uv_now(link->server->loop);
    if (desc->untrusted) {
        ff_link_expire_in(link, link->server->desc.limits.receive_timeout);
    } else {
        ff_websocket_trust(socket);
    }
    return socket;
}
