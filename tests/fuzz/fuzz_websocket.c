// A WebSocket's bytes give the same messages however they are cut, each within its limit, and
// UTF-8 unless it is binary.
#include <stdlib.h>

#include "protocol/base/maths.h"
#include "protocol/base/utf8.h"
#include "server/net/socket_reader.h"
#include "tests/fuzz/cuts.h"
#include "tests/fuzz/fuzz.h"

enum { MESSAGE_LIMIT = 1000 };

static void record(ff_buffer *story, ff_socket_reader *reader, ff_socket_event event) {
    ff_buffer *text = &reader->message;
    if (event == FF_SOCKET_MESSAGE) {
        if (text->size > MESSAGE_LIMIT ||
            (!reader->is_binary &&
             ff_utf8_valid_prefix((const char *)text->data, text->size) != text->size)) {
            abort();
        }
        ff_buffer_append(story, text->data, text->size);
        ff_buffer_free(text);
    } else if (event == FF_SOCKET_PING) {
        ff_buffer_append(story, reader->control, reader->control_size);
    }
    if (event != FF_SOCKET_NEED_MORE) {
        ff_buffer_printf(story, "<%d %d>", event, reader->close_code);
    }
}

static ff_buffer read_in_pieces(const uint8_t *data, size_t size, size_t step) {
    ff_buffer story = {0};
    ff_socket_reader reader;
    if (!ff_socket_reader_init(&reader, MESSAGE_LIMIT)) {
        abort();
    }
    ff_socket_event event = FF_SOCKET_NEED_MORE;
    for (size_t at = 0; at < size && event != FF_SOCKET_CLOSE; at += step) {
        ff_bytes input = {data + at, FF_MIN(step, size - at)};
        do {
            event = ff_socket_read(&reader, &input);
            record(&story, &reader, event);
        } while (event != FF_SOCKET_NEED_MORE && event != FF_SOCKET_CLOSE);
    }
    ff_socket_reader_free(&reader);
    return story;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_require_same_events(read_in_pieces, data, size);
    return 0;
}
