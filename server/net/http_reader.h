// Turns a connection's bytes into requests, one event at a time. It knows no sockets.
#pragma once

#include <llhttp.h>

#include "server/net/head.h"

typedef enum {
    FF_HTTP_NEED_MORE,
    FF_HTTP_HEAD, // `head` is complete; the caller may take it and leave {0}
    FF_HTTP_BODY, // `chunk` is a piece of the body, within the input
    FF_HTTP_END,
    FF_HTTP_ERROR // nothing more may be read
} ff_http_event;

// Must not move once initialised.
typedef struct {
    ff_head head;
    ff_bytes chunk;

    llhttp_t parser;
    enum { FF_READING_TARGET, FF_READING_HEADERS, FF_READING_BODY } stage;
    ff_http_event event;
    size_t head_limit;
    size_t framing_bytes; // since the request began, or since its last body byte
} ff_http_reader;

// `head_limit` bounds the request line with the headers, and likewise each run of chunk framing.
void ff_http_reader_init(ff_http_reader *reader, size_t head_limit);
void ff_http_reader_free(ff_http_reader *reader);

// Advances `input` past what it has used. Call it again until it needs more, even with no input.
ff_http_event ff_http_read(ff_http_reader *reader, ff_bytes *input, ff_error *error);

static inline bool ff_http_reader_is_idle(const ff_http_reader *reader) {
    return reader->stage == FF_READING_TARGET && reader->head.text.size == 0;
}
