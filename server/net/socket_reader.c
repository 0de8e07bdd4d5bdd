#include "server/net/socket_reader.h"

#include <string.h>
#include <wslay/wslay.h>

#include "protocol/base/maths.h"
#include "protocol/base/utf8.h"

enum { LONGEST_CHARACTER = 4 };

static ssize_t supply(uint8_t *buffer, size_t capacity, int flags, void *context) {
    (void)flags;
    ff_bytes *input = ((ff_socket_reader *)context)->input;
    size_t size = FF_MIN(capacity, input->size);
    if (size == 0) {
        return -1;
    }
    memcpy(buffer, input->data, size);
    *input = (ff_bytes){input->data + size, input->size - size};
    return (ssize_t)size;
}

bool ff_socket_reader_init(ff_socket_reader *reader, uint64_t message_limit) {
    *reader = (ff_socket_reader){.message_limit = message_limit};
    struct wslay_frame_callbacks callbacks = {.recv_callback = supply};
    return wslay_frame_context_init(&reader->frames, &callbacks, reader) == 0;
}

void ff_socket_reader_free(ff_socket_reader *reader) {
    wslay_frame_context_free(reader->frames);
    ff_buffer_free(&reader->message);
}

static ff_socket_event close_with(ff_socket_reader *reader, int code, const char *reason) {
    reader->close_code = code;
    reader->close_reason = reason;
    return FF_SOCKET_CLOSE;
}

static ff_socket_event begin_frame(ff_socket_reader *reader, const struct wslay_frame_iocb *frame) {
    if (!frame->mask || frame->rsv != 0) {
        return close_with(reader, FF_CLOSE_PROTOCOL, "a frame is unmasked or has reserved bits");
    }
    if (frame->opcode >= WSLAY_CONNECTION_CLOSE && frame->opcode <= WSLAY_PONG) {
        reader->control_size = 0;
        return frame->fin && frame->payload_length <= FF_CONTROL_BYTES
                   ? FF_SOCKET_NEED_MORE
                   : close_with(reader, FF_CLOSE_PROTOCOL, "a control frame is long or fragmented");
    }
    if (frame->opcode > WSLAY_BINARY_FRAME ||
        reader->in_message != (frame->opcode == WSLAY_CONTINUATION_FRAME)) {
        return close_with(reader, FF_CLOSE_PROTOCOL, "a frame has the wrong opcode");
    }
    if (!reader->in_message) {
        reader->is_binary = frame->opcode == WSLAY_BINARY_FRAME;
    }
    if (reader->message.size + frame->payload_length > reader->message_limit) {
        return close_with(reader, FF_CLOSE_TOO_BIG, "the message has too many bytes");
    }
    reader->in_message = true;
    return FF_SOCKET_NEED_MORE;
}

static ff_socket_event take_content(ff_socket_reader *reader, ff_bytes content, bool last) {
    ff_buffer *message = &reader->message;
    ff_buffer_append(message, content.data, content.size);
    if (message->failed) {
        return close_with(reader, FF_CLOSE_TRY_LATER, "out of memory");
    }
    if (reader->is_binary) {
        reader->valid_size = message->size;
    } else if (content.size > 0) {
        reader->valid_size += ff_utf8_valid_prefix((const char *)message->data + reader->valid_size,
                                                   message->size - reader->valid_size);
    }
    if (message->size - reader->valid_size >= (last ? 1 : LONGEST_CHARACTER)) {
        return close_with(reader, FF_CLOSE_BAD_TEXT, "the message is not UTF-8");
    }
    if (!last) {
        return FF_SOCKET_NEED_MORE;
    }
    reader->in_message = false;
    reader->valid_size = 0;
    return FF_SOCKET_MESSAGE;
}

static ff_socket_event answer_close(ff_socket_reader *reader) {
    if (reader->control_size == 0) {
        return close_with(reader, FF_CLOSE_NORMAL, "");
    }
    int code = reader->control_size < 2 ? 0 : reader->control[0] << 8 | reader->control[1];
    if (!(code >= 1000 && code <= 1003) && !(code >= 1007 && code <= 1014) &&
        !(code >= 3000 && code <= 4999)) {
        return close_with(reader, FF_CLOSE_PROTOCOL, "the close code is not one that may be sent");
    }
    size_t size = reader->control_size - 2;
    if (ff_utf8_valid_prefix((const char *)reader->control + 2, size) < size) {
        return close_with(reader, FF_CLOSE_BAD_TEXT, "the close reason is not UTF-8");
    }
    return close_with(reader, code, "");
}

static ff_socket_event take_piece(ff_socket_reader *reader, const struct wslay_frame_iocb *frame) {
    if (!reader->in_frame) {
        reader->frame_offset = 0;
        if (begin_frame(reader, frame) == FF_SOCKET_CLOSE) {
            return FF_SOCKET_CLOSE;
        }
    }
    reader->frame_offset += frame->data_length;
    reader->in_frame = reader->frame_offset < frame->payload_length;
    if (!wslay_is_ctrl_frame(frame->opcode)) {
        return take_content(reader, (ff_bytes){frame->data, frame->data_length},
                            frame->fin && !reader->in_frame);
    }
    memcpy(reader->control + reader->control_size, frame->data, frame->data_length);
    reader->control_size += frame->data_length;
    if (reader->in_frame || frame->opcode == WSLAY_PONG) {
        return FF_SOCKET_NEED_MORE;
    }
    return frame->opcode == WSLAY_PING ? FF_SOCKET_PING : answer_close(reader);
}

ff_socket_event ff_socket_read(ff_socket_reader *reader, ff_bytes *input) {
    reader->input = input;
    ff_socket_event event = FF_SOCKET_NEED_MORE;
    while (event == FF_SOCKET_NEED_MORE) {
        struct wslay_frame_iocb frame;
        ssize_t status = wslay_frame_recv(reader->frames, &frame);
        if (status >= 0) {
            event = take_piece(reader, &frame);
        } else if (status != WSLAY_ERR_WANT_READ) {
            event = close_with(reader, FF_CLOSE_PROTOCOL, "a frame is malformed");
        } else if (input->size == 0) {
            break;
        }
    }
    return event;
}
