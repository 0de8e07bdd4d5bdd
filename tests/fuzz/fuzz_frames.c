// A stream of frames gives the same frames and the same verdict however it is split.
#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/frame/frame.h"
#include "tests/fuzz/fuzz.h"

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static bool write_again(void *context, const ff_frame_parts *frame, ff_error *error) {
    ff_buffer head = {0};
    ff_frame_open_header(&head);
    ff_buffer_append(&head, frame->header.data, frame->header.size);
    require(ff_frame_close_header(&head, frame->payload.size, error));
    ff_buffer_append(context, head.data, head.size);
    ff_buffer_append(context, frame->payload.data, frame->payload.size);
    ff_buffer_free(&head);
    return true;
}

// Returns the length of the whole frames, which must be written back as they came.
static size_t read_in_steps(const uint8_t *data, size_t size, size_t step) {
    ff_frame_reader reader = {0};
    ff_buffer copy = {0};
    ff_error error;
    bool sound = true;
    for (size_t at = 0; sound && at < size; at += step) {
        ff_bytes bytes = {data + at, FF_MIN(step, size - at)};
        sound = ff_frame_reader_feed(&reader, bytes, write_again, &copy, &error);
    }
    size_t length = copy.size;
    require(length <= size && (length == 0 || memcmp(copy.data, data, length) == 0));
    require((sound && ff_frame_reader_finish(&reader, &error)) == (length == size));
    require(reader.partial.capacity <= 2 * size + 64);
    ff_frame_reader_free(&reader);
    ff_buffer_free(&copy);
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    require(read_in_steps(data, size, size) == read_in_steps(data, size, 1 + size / 8 % 23));
    return 0;
}
