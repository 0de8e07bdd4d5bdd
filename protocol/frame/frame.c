#include "protocol/frame/frame.h"

#include <endian.h>
#include <string.h>

typedef struct {
    char magic[4];
    uint32_t header_size;
    uint32_t payload_size;
} frame_prefix;

_Static_assert(sizeof(frame_prefix) == FF_FRAME_PREFIX_SIZE, "the prefix has no padding");

static const char magic[4] = {'F', 'F', 'R', '1'};

void ff_frame_open_header(ff_buffer *head) {
    enum { USUAL_SIZE = 1000 }; // so that it need not grow a step at a time
    ff_buffer_extend(head, USUAL_SIZE);
    ff_buffer_truncate(head, sizeof(frame_prefix));
}

bool ff_frame_close_header(ff_buffer *head, uint64_t payload_size, ff_error *error) {
    ff_buffer_append(head, "       ", ff_frame_padding(head->size));
    if (head->failed) {
        return ff_fail_memory(error);
    }
    if (head->size > UINT32_MAX || payload_size > UINT32_MAX) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "a frame holds under 4 GiB; ask for a zip, or for fewer outputs");
    }
    frame_prefix prefix = {.header_size = htole32((uint32_t)(head->size - sizeof prefix)),
                           .payload_size = htole32((uint32_t)payload_size)};
    memcpy(prefix.magic, magic, sizeof magic);
    memcpy(head->data, &prefix, sizeof prefix);
    return true;
}

static frame_prefix read_prefix(const uint8_t *data) {
    frame_prefix prefix;
    memcpy(&prefix, data, sizeof prefix);
    prefix.header_size = le32toh(prefix.header_size);
    prefix.payload_size = le32toh(prefix.payload_size);
    return prefix;
}

// How many bytes the frame that begins `start` is known to need: its prefix, then all of it.
static bool measure(ff_bytes start, uint64_t *needed, ff_error *error) {
    *needed = sizeof(frame_prefix);
    if (start.size < sizeof(frame_prefix)) {
        return true;
    }
    frame_prefix prefix = read_prefix(start.data);
    if (memcmp(prefix.magic, magic, sizeof magic) != 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "a frame does not begin with FFR1");
    }
    *needed += (uint64_t)prefix.header_size + prefix.payload_size;
    if (ff_frame_padding(prefix.payload_size) || ff_frame_padding(*needed)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "a frame's lengths are not aligned to 8 bytes");
    }
    return true;
}

bool ff_frame_split(ff_bytes bytes, ff_frame_parts *parts, ff_error *error) {
    if (bytes.size < sizeof(frame_prefix) || memcmp(bytes.data, magic, sizeof magic) != 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "send a frame: FFR1, two little-endian uint32 lengths, JSON and a payload");
    }
    frame_prefix prefix = read_prefix(bytes.data);
    if ((uint64_t)prefix.header_size + prefix.payload_size != bytes.size - sizeof prefix) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "the frame's lengths are %u and %u, but %zu bytes follow them",
                       prefix.header_size, prefix.payload_size, bytes.size - sizeof prefix);
    }
    const uint8_t *header = bytes.data + sizeof prefix;
    *parts = (ff_frame_parts){{header, prefix.header_size},
                              {header + prefix.header_size, prefix.payload_size}};
    return true;
}

bool ff_frame_reader_feed(ff_frame_reader *reader, ff_bytes bytes, ff_frame_handler *handler,
                          void *context, ff_error *error) {
    ff_buffer *partial = &reader->partial;
    for (;;) {
        uint64_t needed;
        if (!measure(ff_buffer_bytes(partial), &needed, error)) {
            return false;
        }
        if (partial->size == needed) {
            ff_bytes whole = ff_buffer_bytes(partial);
            ff_frame_parts frame;
            partial->size = 0;
            if (!ff_frame_split(whole, &frame, error) || !handler(context, &frame, error)) {
                return false;
            }
            continue;
        }
        if (bytes.size == 0) {
            return true;
        }
        size_t taken = needed - partial->size < bytes.size ? needed - partial->size : bytes.size;
        ff_buffer_append(partial, bytes.data, taken);
        if (partial->failed) {
            return ff_fail_memory(error);
        }
        bytes = (ff_bytes){bytes.data + taken, bytes.size - taken};
    }
}

bool ff_frame_reader_finish(const ff_frame_reader *reader, ff_error *error) {
    return reader->partial.size == 0 ||
           ff_fail(error, FF_ERR_BAD_REQUEST, "the stream ends %zu bytes into a frame",
                   reader->partial.size);
}

void ff_frame_reader_free(ff_frame_reader *reader) {
    ff_buffer_free(&reader->partial);
}
