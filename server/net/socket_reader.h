// Turns a WebSocket client's bytes into messages, by the rules of RFC 6455. It knows no sockets.
#pragma once

#include "protocol/base/buffer.h"

enum { FF_CONTROL_BYTES = 125 };

typedef enum {
    FF_CLOSE_NORMAL = 1000,
    FF_CLOSE_GOING_AWAY = 1001,
    FF_CLOSE_PROTOCOL = 1002,
    FF_CLOSE_UNSUPPORTED = 1003,
    FF_CLOSE_BAD_TEXT = 1007,
    FF_CLOSE_POLICY = 1008,
    FF_CLOSE_TOO_BIG = 1009,
    FF_CLOSE_TRY_LATER = 1013
} ff_close_code;

typedef enum {
    FF_SOCKET_NEED_MORE,
    FF_SOCKET_MESSAGE, // `message` is complete; the caller takes it and leaves {0}
    FF_SOCKET_PING,    // with `control` as its payload
    FF_SOCKET_CLOSE    // answer with `close_code` and `close_reason`, and read no more
} ff_socket_event;

// Must not move once initialised.
typedef struct {
    uint64_t message_limit;
    ff_buffer message;
    bool is_binary; // else it is UTF-8
    uint8_t control[FF_CONTROL_BYTES];
    size_t control_size;
    int close_code;
    const char *close_reason;

    struct wslay_frame_context *frames;
    ff_bytes *input;
    uint64_t frame_offset;
    size_t valid_size; // of `message`, known to be UTF-8
    bool in_frame, in_message;
} ff_socket_reader;

bool ff_socket_reader_init(ff_socket_reader *reader, uint64_t message_limit);
void ff_socket_reader_free(ff_socket_reader *reader);

// Advances `input` past what it has used. Call it again until it needs more, even with no input.
ff_socket_event ff_socket_read(ff_socket_reader *reader, ff_bytes *input);
