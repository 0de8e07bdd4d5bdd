// The FFR1 container: "FFR1", two little-endian uint32 lengths, a JSON header, a payload.
#pragma once

#include "protocol/base/buffer.h"

#define FF_FRAMES_TYPE "application/vnd.farframe.frames"

enum { FF_FRAME_PREFIX_SIZE = 12, FF_FRAME_ALIGNMENT = 8 };

// The zero bytes that follow a plane of `size` bytes.
static inline size_t ff_frame_padding(size_t size) {
    return -size % FF_FRAME_ALIGNMENT;
}

// Starts a frame in an empty buffer. Append the header's JSON, then call ff_frame_close_header.
void ff_frame_open_header(ff_buffer *head);
// Pads the header and fills in the lengths. The payload, a multiple of 8 bytes, is sent after it.
bool ff_frame_close_header(ff_buffer *head, uint64_t payload_size, ff_error *error);

typedef struct {
    ff_bytes header; // JSON and trailing spaces, with no NUL after it
    ff_bytes payload;
} ff_frame_parts;

// Takes bytes that are exactly one frame, as a request is. Its lengths need no padding.
bool ff_frame_split(ff_bytes bytes, ff_frame_parts *parts, ff_error *error);

// Gets each whole frame; its bytes last for the call. Returning false, with `error` set, stops.
typedef bool ff_frame_handler(void *context, const ff_frame_parts *frame, ff_error *error);

// Splits a stream that arrives in arbitrary pieces. Starts as {0}; one thread at a time.
// Memory follows the bytes that have arrived, never a declared length.
typedef struct {
    ff_buffer partial;
} ff_frame_reader;

bool ff_frame_reader_feed(ff_frame_reader *reader, ff_bytes bytes, ff_frame_handler *handler,
                          void *context, ff_error *error);
// Fails if the stream ended inside a frame.
bool ff_frame_reader_finish(const ff_frame_reader *reader, ff_error *error);
void ff_frame_reader_free(ff_frame_reader *reader);
